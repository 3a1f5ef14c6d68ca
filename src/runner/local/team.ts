import { untilAborted } from "../../errors/abort.ts";
import { describeCause, EnvironmentError, JobError } from "../../errors/errors.ts";
import { unpackError } from "../../errors/transport.ts";
import type { Cuts } from "../../format/splits.ts";
import { Garbage } from "../../fs/garbage.ts";
import { MAP_STAGE, scheduleIn } from "../../job/program.ts";
import type { Work } from "../../job/runner.ts";
import { Board, Cancelled, EVERY_TASK } from "./board.ts";
import { Lane, type LaneSetup, type StageOrder, type StageResult } from "./lane.ts";
import type { Relay } from "./ordered-writer.ts";
import { SharedTrail } from "./shared-trail.ts";
import { WorkerLane } from "./worker-lane.ts";

/** The lanes of one run: worker threads, and the caller's own thread unless tasks run user code. */
export class Team {
  readonly board: Board;
  private readonly own?: Lane;
  private readonly workers: WorkerLane[] = [];
  /** Each rejects if its worker ends, as none does before the team is closed. */
  private readonly deaths: Promise<never>[] = [];
  private ownStage?: Promise<StageResult>;
  private stage = MAP_STAGE;
  private readonly closing = new AbortController();
  private readonly relay: Relay;
  /** The latest write to a stream. */
  private streamed?: ReturnType<Relay>;
  private readonly work: Omit<Work, "name" | "output">;
  private readonly cuts: Cuts;

  constructor(work: Omit<Work, "name" | "output">, cuts: Cuts, target: LaneSetup["target"], write: Relay) {
    this.work = work;
    this.cuts = cuts;
    const { stages, recipe, resources } = work;
    const mostTasks = Math.max(cuts.count, ...stages.map((stage) => stage.partitions));
    const lanes = recipe ? Math.min(resources.threads, mostTasks) : 1;
    const workers = recipe && resources.heapBytes ? lanes : lanes - 1;
    const schedule = scheduleIn(work);
    const { tempDir, kernelLimit } = resources;
    const setup = (number: number): LaneSetup => ({ number, schedule, target, tempDir, kernelLimit });
    const garbage = new Garbage(resources.memory);
    this.relay = async (output, bytes) => {
      const size = bytes.length;
      // The task goes on once the write before its own is done, so that the next rows are ready in time.
      const spare = await this.streamed;
      // A stream that nobody reads must not keep the team from closing.
      this.streamed = untilAborted(write(output, bytes), this.closing.signal).then((buffer) => {
        if (!buffer) garbage.note(size);
        return buffer;
      });
      this.streamed.catch(() => {});
      return spare;
    };
    this.board = Board.create(lanes);
    try {
      for (let number = 0; recipe && number < workers; number++) {
        const trail = new SharedTrail();
        trail.clear();
        const briefing = { setup: setup(number), recipe, board: this.board.memory, trail: trail.memory };
        const worker = WorkerLane.start(briefing, resources.heapBytes);
        const death = worker.ended.then((error) => this.mourn(error, number, trail));
        death.catch(() => {});
        this.workers.push(worker);
        this.deaths.push(death);
      }
      if (workers < lanes) this.own = new Lane(setup(workers), work.program, this.board, new SharedTrail(), this.relay);
    } catch (error) {
      // Nobody else can, and the workers that did start would keep the process alive.
      void this.close();
      throw error;
    }
  }

  /** Runs a stage on all lanes. Of several failures it throws the earliest task's, as one thread would. */
  async runStage(order: StageOrder, signal?: AbortSignal): Promise<StageResult[]> {
    this.stage = order.name;
    this.board.beginStage(order.slice?.first, order.slice?.rowStart);
    const running = this.workers.map((worker) => worker.runStage(order, this.relay));
    this.ownStage = this.own?.runStage(order);
    if (this.ownStage) running.push(this.ownStage);
    const results = await untilAborted(Promise.race([Promise.all(running), ...this.deaths]), signal);
    const [first] = results.flatMap(({ failure }) => failure ?? []).sort((a, b) => a.task - b.task);
    if (first) {
      for (const { tally } of results) this.work.salvage?.add(tally);
      throw unpackError(first.error);
    }
    if (this.streamed) await untilAborted(this.streamed, signal);
    return results;
  }

  /** Stops whatever still runs, and frees the spill files. */
  async close(): Promise<void> {
    this.closing.abort(new Cancelled());
    this.board.fail(EVERY_TASK);
    const closing = this.workers.map((worker) => worker.close());
    await this.ownStage;
    this.own?.close();
    await Promise.all(closing);
  }

  private async mourn(error: unknown, lane: number, trail: SharedTrail): Promise<never> {
    if (this.closing.signal.aborted) throw error;
    const { program, resources } = this.work;
    const task = this.board.taskOf(lane);
    if (
      (error as NodeJS.ErrnoException)?.code === "ERR_WORKER_OUT_OF_MEMORY" &&
      program.outOfMemory &&
      task !== undefined
    ) {
      throw await program.outOfMemory({
        ...trail.read(),
        file: this.stage === MAP_STAGE ? this.cuts.at(task).file : undefined,
      });
    }
    const problem = `a thread of the ${this.stage} stage ended early: ${error instanceof Error ? describeCause(error) : (error ?? "process.exit() was called")}`;
    throw new (resources.heapBytes ? JobError : EnvironmentError)(problem, { cause: error });
  }
}

import { MAP_STAGE, scheduleIn } from "../../engine/program.ts";
import type { Work } from "../../engine/runner.ts";
import { untilAborted } from "../../errors/abort.ts";
import { describeCause, EnvironmentError, JobError } from "../../errors/errors.ts";
import { deserializeError } from "../../errors/serialize.ts";
import type { Cuts } from "../../format/splits.ts";
import { Garbage } from "../../fs/garbage.ts";
import type { Relay } from "./ordered-writer.ts";
import { SharedPosition } from "./shared-position.ts";
import { Cancelled, EVERY_TASK, SharedTaskState } from "./shared-task-state.ts";
import { type StageRequest, type StageResult, TaskThread, type ThreadSetup } from "./task-thread.ts";
import { WorkerHandle } from "./worker-handle.ts";

/** The threads of one run: worker threads, and the caller's own thread unless tasks run user code. */
export class ThreadPool {
  readonly state: SharedTaskState;
  private readonly own?: TaskThread;
  private readonly workers: WorkerHandle[] = [];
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

  constructor(work: Omit<Work, "name" | "output">, cuts: Cuts, target: ThreadSetup["target"], write: Relay) {
    this.work = work;
    this.cuts = cuts;
    const { stages, spec, resources } = work;
    const mostTasks = Math.max(cuts.count, ...stages.map((stage) => stage.partitions));
    const threads = spec ? Math.min(resources.threads, mostTasks) : 1;
    const workers = spec && resources.heapBytes ? threads : threads - 1;
    const schedule = scheduleIn(work);
    const { tempDir, kernelLimit } = resources;
    const setup = (number: number): ThreadSetup => ({ number, schedule, target, tempDir, kernelLimit });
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
    this.state = SharedTaskState.create(threads);
    try {
      for (let number = 0; spec && number < workers; number++) {
        const position = new SharedPosition();
        position.clear();
        const workerSpec = { setup: setup(number), spec, state: this.state.memory, position: position.memory };
        const worker = WorkerHandle.start(workerSpec, resources.heapBytes);
        const death = worker.ended.then((error) => this.explainWorkerExit(error, number, position));
        death.catch(() => {});
        this.workers.push(worker);
        this.deaths.push(death);
      }
      if (workers < threads)
        this.own = new TaskThread(setup(workers), work.program, this.state, new SharedPosition(), this.relay);
    } catch (error) {
      // Nobody else can, and the workers that did start would keep the process alive.
      void this.close();
      throw error;
    }
  }

  /** Runs a stage on all threads. Of several failures it throws the earliest task's, as one thread would. */
  async runStage(order: StageRequest, signal?: AbortSignal): Promise<StageResult[]> {
    this.stage = order.name;
    this.state.beginStage(order.slice?.first, order.slice?.rowStart);
    const running = this.workers.map((worker) => worker.runStage(order, this.relay));
    this.ownStage = this.own?.runStage(order);
    if (this.ownStage) running.push(this.ownStage);
    const results = await untilAborted(Promise.race([Promise.all(running), ...this.deaths]), signal);
    const [first] = results.flatMap(({ failure }) => failure ?? []).sort((a, b) => a.task - b.task);
    if (first) {
      for (const { metrics } of results) this.work.partialMetrics?.add(metrics);
      throw deserializeError(first.error);
    }
    if (this.streamed) await untilAborted(this.streamed, signal);
    return results;
  }

  /** Stops whatever still runs, and frees the spill files. */
  async close(): Promise<void> {
    this.closing.abort(new Cancelled());
    this.state.fail(EVERY_TASK);
    const closing = this.workers.map((worker) => worker.close());
    await this.ownStage;
    this.own?.close();
    await Promise.all(closing);
  }

  private async explainWorkerExit(error: unknown, thread: number, position: SharedPosition): Promise<never> {
    if (this.closing.signal.aborted) throw error;
    const { program, resources } = this.work;
    const task = this.state.taskOf(thread);
    if (
      (error as NodeJS.ErrnoException)?.code === "ERR_WORKER_OUT_OF_MEMORY" &&
      program.outOfMemory &&
      task !== undefined
    ) {
      throw await program.outOfMemory({
        ...position.read(),
        file: this.stage === MAP_STAGE ? this.cuts.at(task).file : undefined,
      });
    }
    const problem = `a thread of the ${this.stage} stage ended early: ${error instanceof Error ? describeCause(error) : (error ?? "process.exit() was called")}`;
    throw new (resources.heapBytes ? JobError : EnvironmentError)(problem, { cause: error });
  }
}

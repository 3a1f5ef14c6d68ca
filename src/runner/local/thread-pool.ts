import { hasCollector } from "../../engine/garbage.ts";
import { MAP_STAGE } from "../../engine/program.ts";
import type { Work, WorkOutput } from "../../engine/runner.ts";
import {
  allStages,
  type StageExecutor,
  type StageRequest,
  type StageResult,
  type StageStep,
  splitFinder,
} from "../../engine/stage-loop.ts";
import { untilAborted } from "../../errors/abort.ts";
import { describeCause, EnvironmentError, JobError } from "../../errors/errors.ts";
import { deserializeError } from "../../errors/serialize.ts";
import type { SharedOutput, StreamOutput } from "../../fs/destination.ts";
import type { OutputFolder } from "../../fs/output-committer.ts";
import type { StreamWriter } from "./ordered-writer.ts";
import { SharedPosition } from "./shared-position.ts";
import { Cancelled, EVERY_TASK, SharedTaskState } from "./shared-task-state.ts";
import { TaskThread, type ThreadSetup } from "./task-thread.ts";
import { WorkerHandle } from "./worker-handle.ts";

/** How long an aborted run waits for a user's code that cannot be interrupted, such as a promise that never settles. */
const ABORT_GRACE_MILLISECONDS = 1000;
const LONGEST_TIMER = 2 ** 31 - 1;

/** Threads never commit the output folder, so a container can pass a plain local folder. */
interface PoolWork extends Omit<Work, "name" | "output"> {
  output: WorkOutput | { folder: Pick<OutputFolder, "staging" | "target"> };
}

/** Describes the output as plain data that can be sent to a thread. */
function targetOf(output: PoolWork["output"]): ThreadSetup["target"] {
  if ("folder" in output) return { staging: output.folder.staging, name: String(output.folder.target) };
  return Object.entries(output.shared).map(([name, place]) => ({
    output: name,
    name: place.name,
    ...("fd" in place ? { fd: place.fd, seekable: place.seekable } : { isDoneAfterWrite: place.isDoneAfterWrite }),
  }));
}

/** The threads of one run: workers, and the caller's own thread unless tasks run a user's code. */
export class ThreadPool implements StageExecutor, AsyncDisposable {
  private readonly work: PoolWork;
  private readonly state: SharedTaskState;
  private readonly own?: TaskThread;
  private readonly workers: WorkerHandle[] = [];
  /** Each rejects when its worker exits, which is an error unless the pool is being disposed of. */
  private readonly exits: Promise<never>[] = [];
  private ownStage?: Promise<StageResult>;
  private stage: StageStep = { name: MAP_STAGE, tasks: 0, channels: [] };
  private readonly closing = new AbortController();
  /** The latest write to a stream. */
  private lastStreamWrite?: ReturnType<StreamWriter>;
  /** Keeps the process alive, which waiting for another thread or for `AbortSignal.timeout` does not. */
  private readonly keepAlive = setInterval(() => {}, LONGEST_TIMER);
  private signal?: AbortSignal;

  constructor(work: PoolWork) {
    this.work = work;
    const { schedule, spec, resources } = work;
    const mostTasks = Math.max(...allStages(schedule).map((stage) => stage.tasks));
    const threads = spec ? Math.min(resources.threads, mostTasks) : 1;
    const workers = spec && resources.userCode ? threads : threads - 1;
    const { tempDir, kernelLimit } = resources;
    const target = targetOf(work.output);
    const setup = (number: number): ThreadSetup => ({ number, schedule, target, tempDir, kernelLimit });
    this.state = SharedTaskState.create(threads);
    try {
      for (let number = 0; spec && number < workers; number++) {
        const position = new SharedPosition();
        position.clear();
        const workerSpec = {
          setup: setup(number),
          spec,
          state: this.state.memory,
          position: position.memory,
          collectsGarbage: hasCollector(),
        };
        const worker = WorkerHandle.start(workerSpec, resources.userCode);
        const exit = worker.ended.then((error) => this.explainWorkerExit(error, number, position));
        exit.catch(() => {});
        this.workers.push(worker);
        this.exits.push(exit);
      }
      if (workers < threads)
        this.own = new TaskThread(setup(workers), work.program, this.state, new SharedPosition(), this.writeStream);
    } catch (error) {
      // The caller gets no pool to dispose of, and the workers that did start would keep the process alive.
      void this[Symbol.asyncDispose]();
      throw error;
    }
  }

  get finishedTasks(): number {
    return this.state.finished;
  }

  /** Runs a stage on all threads. Of several failures it throws the earliest task's, as one thread would. */
  async runStage(request: StageRequest, signal?: AbortSignal): Promise<StageResult[]> {
    this.stage = request;
    this.signal = signal;
    this.state.beginStage(request.slice?.first, request.slice?.rowStart);
    const running = this.workers.map((worker) => worker.runStage(request, this.writeStream));
    this.ownStage = this.own?.runStage(request);
    if (this.ownStage) running.push(this.ownStage);
    const results = await untilAborted(Promise.race([Promise.all(running), ...this.exits]), signal);
    const [first] = results.flatMap(({ failure }) => failure ?? []).sort((a, b) => a.task - b.task);
    if (first) {
      for (const { metrics } of results) this.work.partialMetrics?.add(metrics);
      throw deserializeError(first.error);
    }
    if (this.lastStreamWrite) await untilAborted(this.lastStreamWrite, signal);
    return results;
  }

  /** Stops whatever still runs, and frees the spill files. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.keepProcessAlive(true);
    const stopping = this.stop().finally(() => clearInterval(this.keepAlive));
    if (!(this.signal?.aborted && this.work.resources.userCode)) return stopping;
    await untilAborted(stopping, AbortSignal.timeout(ABORT_GRACE_MILLISECONDS)).catch(() => {});
    this.keepProcessAlive(false);
  }

  private keepProcessAlive(isNeeded: boolean): void {
    for (const handle of [this.keepAlive, ...this.workers]) handle[isNeeded ? "ref" : "unref"]();
  }

  private async stop(): Promise<void> {
    this.closing.abort(new Cancelled());
    this.state.fail(EVERY_TASK);
    const closing = this.workers.map((worker) => worker.close());
    await this.ownStage;
    this.own?.[Symbol.dispose]();
    await Promise.all(closing);
  }

  private readonly writeStream: StreamWriter = async (output, bytes) => {
    const stream = (this.work.output as { shared: Record<string, SharedOutput> }).shared[output] as StreamOutput;
    // Wait only for the previous write, so that the task produces its next rows while this one is in progress.
    const spare = await this.lastStreamWrite;
    const written = stream.write(bytes).then(() => (stream.isDoneAfterWrite ? bytes.buffer : undefined));
    if (stream.mayBeAbandoned) {
      this.keepProcessAlive(false);
      void written.then(() => this.keepProcessAlive(true));
    }
    // A stream that nobody reads must not keep the pool from closing.
    this.lastStreamWrite = untilAborted(written, this.closing.signal);
    this.lastStreamWrite.catch(() => {});
    return spare;
  };

  private async explainWorkerExit(error: unknown, thread: number, position: SharedPosition): Promise<never> {
    if (this.closing.signal.aborted) throw error;
    const { program, schedule, resources } = this.work;
    const task = this.state.taskOf(thread);
    if (
      (error as NodeJS.ErrnoException)?.code === "ERR_WORKER_OUT_OF_MEMORY" &&
      program.outOfMemory &&
      task !== undefined
    ) {
      throw await program.outOfMemory({
        ...position.read(),
        file: this.stage.name === MAP_STAGE ? splitFinder(schedule, this.stage)(task).file : undefined,
      });
    }
    const problem = `a thread of the ${this.stage.name} stage ended early: ${error instanceof Error ? describeCause(error) : (error ?? "process.exit() was called")}`;
    throw new (resources.userCode ? JobError : EnvironmentError)(problem, { cause: error });
  }
}

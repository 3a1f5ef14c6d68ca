import { MAP_STAGE, type Program, type Run, type Schedule, type Stage, type Task } from "../../engine/program.ts";
import {
  type SentRun,
  type StageRequest,
  type StageResult,
  segmentFinder,
  splitFinder,
} from "../../engine/stage-loop.ts";
import { serializeError } from "../../errors/serialize.ts";
import type { RowReader } from "../../format/file-format.ts";
import { endOf, startOf } from "../../format/file-format.ts";
import { openReader } from "../../format/formats.ts";
import type { Split } from "../../format/splits.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { DiskWorkspace } from "./disk-workspace.ts";
import { OrderedWriter, type SharedTarget, type StreamWriter } from "./ordered-writer.ts";
import { PartFiles, type PartsTarget } from "./part-files.ts";
import { Profiler } from "./profiler.ts";
import type { SharedPosition } from "./shared-position.ts";
import { Cancelled, EVERY_TASK, type SharedTaskState } from "./shared-task-state.ts";

/** How long a thread works before it yields to the event loop to handle signals, timers and messages. */
const BUSY_SECONDS = 0.02;

export interface ThreadSetup {
  number: number;
  schedule: Schedule;
  target: PartsTarget | SharedTarget[];
  tempDir: string;
  kernelLimit?: number;
}

/** One thread's share of a run: it claims tasks from the shared state until none is left. */
export class TaskThread implements Disposable {
  private readonly workspace: DiskWorkspace;
  private readonly profiler?: Profiler;
  private readonly writer: OrderedWriter;
  private sent: SentRun[] = [];
  private task = EVERY_TASK;
  /** Measured with `process.uptime`, since `performance` takes milliseconds to load. */
  private busySince = process.uptime();
  private readonly setup: ThreadSetup;
  private readonly program: Program;
  private readonly state: SharedTaskState;
  private readonly position: SharedPosition;

  constructor(
    setup: ThreadSetup,
    program: Program,
    state: SharedTaskState,
    position: SharedPosition,
    writeStream: StreamWriter,
  ) {
    this.setup = setup;
    this.program = program;
    this.state = state;
    this.position = position;
    const { schedule, tempDir, target } = setup;
    const shared = Array.isArray(target) ? target : [];
    this.writer = new OrderedWriter(shared, writeStream, state, setup.number, schedule.largestCopiedWrite);
    const send = (channel: string, run: Run): unknown => this.sent.push({ ...run, channel, task: this.task });
    this.workspace = new DiskWorkspace(
      new Kernel(schedule.kernelBytes, setup.kernelLimit),
      schedule,
      tempDir,
      position,
      send,
    );
    if (schedule.isProfiled) this.profiler = new Profiler(this.workspace);
  }

  /** Never rejects: a failure is part of the result. */
  async runStage(request: StageRequest): Promise<StageResult> {
    const { name, tasks, channels, slice } = request;
    const { state, workspace } = this;
    const segmentsOf = segmentFinder(workspace, request);
    const splitOf = name === MAP_STAGE ? splitFinder(this.setup.schedule, request) : undefined;
    let failure: StageResult["failure"];
    this.sent = [];
    this.task = EVERY_TASK;
    try {
      const stage = this.program.stage(name, workspace);
      using _disposal = { [Symbol.dispose]: () => stage.dispose?.() };
      await stage.setup?.();
      const claim = (): number | undefined => state.claim(this.setup.number, slice?.end ?? tasks);
      for (let task = claim(); task !== undefined; task = claim()) {
        this.task = task;
        this.profiler?.beginTask();
        const ran = await this.runTask(stage, splitOf?.(task), segmentsOf);
        this.profiler?.endTask(name, ran, channels);
        state.finish();
      }
      await this.writer.flush();
      await stage.cleanup?.();
    } catch (error) {
      state.fail(this.task);
      // Earlier tasks continue after a failure, and may be waiting for a turn that this thread still holds.
      state.passTurn(this.setup.number);
      if (!(error instanceof Cancelled)) failure = { task: this.task, error: serializeError(error) };
    }
    this.profiler?.endStage();
    return { sent: this.sent, metrics: workspace.metrics.toJSON(), failure };
  }

  [Symbol.dispose](): void {
    this.workspace[Symbol.dispose]();
  }

  private async runTask(
    stage: Stage,
    range: Split | undefined,
    segmentsOf: ReturnType<typeof segmentFinder>,
  ): Promise<Task> {
    const number = this.task;
    this.position.clear();
    const { target } = this.setup;
    const output = Array.isArray(target)
      ? { write: this.writer.write.bind(this.writer, number), close: () => this.writer.endTask() }
      : new PartFiles(target, range !== undefined, number, this.setup.schedule);
    using reader = range && (await openReader(range.file, this.workspace.readBuffers));
    const task: Task = {
      number,
      input: range && reader && { split: await this.alignSplit(range, reader), reader },
      segments: (channel) => segmentsOf(channel, number),
      write: output.write.bind(output),
      pause: () => this.pause(),
    };
    try {
      await stage.run(task);
    } finally {
      await output.close();
    }
    await this.pause();
    return task;
  }

  /** Moves the task's split to where rows start, and tells the next task where its own rows start. */
  private async alignSplit(range: Split, reader: RowReader): Promise<Split> {
    const { file } = range;
    // Start reading while the previous task is still searching for this task's first row.
    await reader.prefetch(range);
    const previousEnd = await this.state.startOf(this.task);
    const start = range.start === startOf(file) ? range.start : previousEnd;
    const end = range.end === endOf(file) ? range.end : await reader.findRowStart({ start, end: range.end });
    this.state.publishEnd(this.task, end);
    reader.seek(start, end);
    return { file, start, end };
  }

  private pause(): void | Promise<void> {
    this.state.assertNotCancelled(this.task);
    this.writer.tryDeferredWrite();
    this.workspace.garbage.check();
    if (process.uptime() - this.busySince < BUSY_SECONDS) return;
    return new Promise((resolve) =>
      setImmediate(() => {
        this.busySince = process.uptime();
        resolve();
      }),
    );
  }
}

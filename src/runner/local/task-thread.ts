import type { MetricValues } from "../../engine/metrics/task-metrics.ts";
import {
  MAP_STAGE,
  type Program,
  type Run,
  type Schedule,
  type Split,
  type Stage,
  type Task,
} from "../../engine/program.ts";
import { RunIndex } from "../../engine/runs.ts";
import { type SerializedError, serializeError } from "../../errors/serialize.ts";
import type { InputFile } from "../../format/layout.ts";
import { Cuts } from "../../format/splits.ts";
import { openSource, type Source } from "../../fs/source.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { DiskWorkspace } from "./disk-workspace.ts";
import { OrderedWriter, type Relay, type SharedTarget } from "./ordered-writer.ts";
import { PartFiles, type PartsTarget } from "./part-files.ts";
import { Profiler } from "./profiler.ts";
import type { SharedPosition } from "./shared-position.ts";
import { Cancelled, EVERY_TASK, type SharedTaskState } from "./shared-task-state.ts";

/** How long the caller's thread works before it attends to signals, timers and messages. */
const BUSY_SECONDS = 0.02;

export interface ThreadSetup {
  number: number;
  schedule: Schedule;
  target: PartsTarget | SharedTarget[];
  tempDir: string;
  kernelLimit?: number;
}

/** Some of a stage's tasks: from `first`, up to but not including `end`. */
export interface Slice {
  first: number;
  end: number;
  /** Where the rows of a map stage's first task start. */
  rowStart?: number;
}

export interface StageRequest {
  name: string;
  tasks: number;
  /** The runs of each channel that the stage reads. */
  runs: Record<string, Run[]>;
  /** By default, all tasks. */
  slice?: Slice;
}

export interface SentRun extends Run {
  channel: string;
  task: number;
}

export interface StageResult {
  sent: SentRun[];
  /** All that the thread has counted so far. */
  metrics: MetricValues;
  failure?: { task: number; error: SerializedError };
}

/** One thread's share of a run: it claims tasks from the board until none is left. */
export class TaskThread {
  private readonly workspace: DiskWorkspace;
  private readonly cuts: Cuts;
  private readonly profiler?: Profiler;
  private readonly shared: OrderedWriter;
  private sent: SentRun[] = [];
  private task = EVERY_TASK;
  private open?: { file: InputFile; source: Source };
  /** By `process.uptime`, since `performance` takes milliseconds to load. */
  private busySince = process.uptime();
  private readonly setup: ThreadSetup;
  private readonly program: Program;
  private readonly state: SharedTaskState;
  private readonly position: SharedPosition;

  constructor(setup: ThreadSetup, program: Program, state: SharedTaskState, position: SharedPosition, relay: Relay) {
    this.setup = setup;
    this.program = program;
    this.state = state;
    this.position = position;
    const { schedule, tempDir, target } = setup;
    this.shared = new OrderedWriter(Array.isArray(target) ? target : [], relay, state, setup.number);
    this.cuts = new Cuts(schedule.files, schedule.splitBytes);
    const send = (channel: string, run: Run): unknown => this.sent.push({ ...run, channel, task: this.task });
    this.workspace = new DiskWorkspace(
      new Kernel(schedule.initialKernelBytes ?? schedule.kernelBytes, setup.kernelLimit),
      schedule.recordLimit,
      tempDir,
      position,
      send,
    );
    if (schedule.isProfiled) this.profiler = new Profiler(this.workspace);
  }

  /** Never rejects: a failure is part of the result. */
  async runStage({ name, tasks, runs, slice }: StageRequest): Promise<StageResult> {
    const { state, workspace } = this;
    const indexes = new Map(
      Object.entries(runs).map(([channel, list]) => [channel, new RunIndex(workspace, list, tasks)]),
    );
    let failure: StageResult["failure"];
    this.sent = [];
    this.task = EVERY_TASK;
    try {
      const stage = this.program.stage(name, workspace);
      await stage.setup?.();
      const claim = (): number | undefined => state.claim(this.setup.number, slice?.end ?? tasks);
      for (let task = claim(); task !== undefined; task = claim()) {
        this.task = task;
        this.profiler?.beginTask();
        const ran = await this.runTask(stage, name === MAP_STAGE, indexes);
        this.profiler?.endTask(name, ran, Object.keys(runs));
        state.finish();
      }
      await this.shared.flush();
      await stage.cleanup?.();
    } catch (error) {
      state.fail(this.task);
      // Tasks before the one that failed go on, and may be waiting for a turn that this thread has kept.
      state.passTurn(this.setup.number);
      if (!(error instanceof Cancelled)) failure = { task: this.task, error: serializeError(error) };
    }
    this.closeSource();
    this.profiler?.endStage();
    return { sent: this.sent, metrics: workspace.metrics.toJSON(), failure };
  }

  close(): void {
    this.workspace.close();
  }

  private async runTask(stage: Stage, isMap: boolean, indexes: Map<string, RunIndex>): Promise<Task> {
    const number = this.task;
    this.position.clear();
    const { target } = this.setup;
    const output = Array.isArray(target)
      ? { write: this.shared.write.bind(this.shared, number), close: () => this.shared.endTask() }
      : new PartFiles(target, isMap, number);
    const task: Task = {
      number,
      split: isMap ? await this.openSplit(number) : undefined,
      segments: (channel) => indexes.get(channel)?.segments(number) ?? [],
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

  /** Moves the task's cut to true row starts, and tells the next task where its rows start. */
  private async openSplit(number: number): Promise<Split> {
    const { reader } = this.workspace;
    const cut = this.cuts.at(number);
    const { file } = cut;
    const source = this.sourceOf(file);
    // Reading can begin while the task before is still looking for this one's start.
    reader.open(source, file.layout, cut.start, cut.end);
    await reader.fill();
    const previousEnd = await this.state.startOf(number);
    const start = cut.start === file.layout.start ? cut.start : previousEnd;
    reader.open(source, file.layout, start, cut.end);
    const end = cut.end === source.size ? cut.end : await reader.skipRange();
    this.state.publishEnd(number, end);
    reader.open(source, file.layout, start, end);
    return { file, start, end };
  }

  private sourceOf(file: InputFile): Source {
    if (this.open?.file !== file) {
      this.closeSource();
      this.open = { file, source: openSource(file.ref) };
    }
    return this.open.source;
  }

  private closeSource(): void {
    this.open?.source.close();
    this.open = undefined;
  }

  private pause(): void | Promise<void> {
    this.state.assertWanted(this.task);
    this.shared.catchUp();
    if (process.uptime() - this.busySince < BUSY_SECONDS) return;
    return new Promise((resolve) =>
      setImmediate(() => {
        this.busySince = process.uptime();
        resolve();
      }),
    );
  }
}

import { type PackedError, packError } from "../../errors/transport.ts";
import type { InputFile } from "../../format/layout.ts";
import { Cuts } from "../../format/splits.ts";
import { openSource, type Source } from "../../fs/source.ts";
import {
  MAP_STAGE,
  type Program,
  type Run,
  type Schedule,
  type Split,
  type Stage,
  type Task,
} from "../../job/program.ts";
import type { TallyValues } from "../../job/tally.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { RunIndex } from "../../task/runs.ts";
import { DiskWorkspace } from "../../task/workspace.ts";
import { type Board, Cancelled, EVERY_TASK } from "./board.ts";
import { OrderedWriter, type Relay, type SharedTarget } from "./ordered-writer.ts";
import { PartFiles, type PartsTarget } from "./part-files.ts";
import { Profiler } from "./profiler.ts";
import type { SharedTrail } from "./shared-trail.ts";

/** How long the caller's thread works before it attends to signals, timers and messages. */
const BUSY_SECONDS = 0.02;

export interface LaneSetup {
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

export interface StageOrder {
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
  /** All that the lane has counted so far. */
  tally: TallyValues;
  failure?: { task: number; error: PackedError };
}

/** One thread's share of a run: it claims tasks from the board until none is left. */
export class Lane {
  private readonly workspace: DiskWorkspace;
  private readonly cuts: Cuts;
  private readonly profiler?: Profiler;
  private readonly shared: OrderedWriter;
  private sent: SentRun[] = [];
  private task = EVERY_TASK;
  private open?: { file: InputFile; source: Source };
  /** By `process.uptime`, since `performance` takes milliseconds to load. */
  private busySince = process.uptime();
  private readonly setup: LaneSetup;
  private readonly program: Program;
  private readonly board: Board;
  private readonly trail: SharedTrail;

  constructor(setup: LaneSetup, program: Program, board: Board, trail: SharedTrail, relay: Relay) {
    this.setup = setup;
    this.program = program;
    this.board = board;
    this.trail = trail;
    const { schedule, tempDir, target } = setup;
    this.shared = new OrderedWriter(Array.isArray(target) ? target : [], relay, board, setup.number);
    this.cuts = new Cuts(schedule.files, schedule.splitBytes);
    const send = (channel: string, run: Run): unknown => this.sent.push({ ...run, channel, task: this.task });
    this.workspace = new DiskWorkspace(
      new Kernel(schedule.initialKernelBytes ?? schedule.kernelBytes, setup.kernelLimit),
      schedule.recordLimit,
      tempDir,
      trail,
      send,
    );
    if (schedule.isProfiled) this.profiler = new Profiler(this.workspace);
  }

  /** Never rejects: a failure is part of the result. */
  async runStage({ name, tasks, runs, slice }: StageOrder): Promise<StageResult> {
    const { board, workspace } = this;
    const indexes = new Map(
      Object.entries(runs).map(([channel, list]) => [channel, new RunIndex(workspace, list, tasks)]),
    );
    let failure: StageResult["failure"];
    this.sent = [];
    this.task = EVERY_TASK;
    try {
      const stage = this.program.stage(name, workspace);
      await stage.setup?.();
      const claim = (): number | undefined => board.claim(this.setup.number, slice?.end ?? tasks);
      for (let task = claim(); task !== undefined; task = claim()) {
        this.task = task;
        this.profiler?.beginTask();
        const ran = await this.runTask(stage, name === MAP_STAGE, indexes);
        this.profiler?.endTask(name, ran, Object.keys(runs));
        board.finish();
      }
      await this.shared.flush();
      await stage.cleanup?.();
    } catch (error) {
      board.fail(this.task);
      // Tasks before the one that failed go on, and may be waiting for a turn that this lane has kept.
      board.passTurn(this.setup.number);
      if (!(error instanceof Cancelled)) failure = { task: this.task, error: packError(error) };
    }
    this.closeSource();
    this.profiler?.endStage();
    return { sent: this.sent, tally: workspace.tally.toJSON(), failure };
  }

  close(): void {
    this.workspace.close();
  }

  private async runTask(stage: Stage, isMap: boolean, indexes: Map<string, RunIndex>): Promise<Task> {
    const number = this.task;
    this.trail.clear();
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
    const previousEnd = await this.board.startOf(number);
    const start = cut.start === file.layout.start ? cut.start : previousEnd;
    reader.open(source, file.layout, start, cut.end);
    const end = cut.end === source.size ? cut.end : await reader.skipRange();
    this.board.publishEnd(number, end);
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
    this.board.assertWanted(this.task);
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

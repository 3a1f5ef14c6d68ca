// The contract between runners and tasks. A user's job and the join are both programs.
import type { InputFile, RecordLimit } from "../format/layout.ts";
import type { RowReader } from "../format/text/text-reader.ts";
import type { TaskMetrics } from "./metrics/task-metrics.ts";

/** Bytes that one task wrote to a spill file, cut by partition. task/runs.ts has the layout. */
export interface Run {
  file: number;
  /** Where the run's index starts. */
  index: number;
}

/** One partition's share of a run. */
export interface Segment {
  file: number;
  start: number;
  end: number;
}

/** A file that one thread appends to and every thread reads. */
export interface SpillFile {
  readonly id: number;
  readonly size: number;
  append(bytes: Uint8Array): void;
  close(): void;
}

/** What a runner gives each of its threads. */
export interface Workspace {
  readonly reader: RowReader;
  readonly metrics: TaskMetrics;
  /** Lives until the job ends. */
  readonly spill: SpillFile;
  /** One more spill file, for the caller to close. */
  createSpill(): SpillFile;
  readSpill(file: number, into: Uint8Array, position: number): void;
  /** Hands a run to the later stage that reads `channel`. */
  send(channel: string, run: Run): void;
  /** Where user code is. It is kept where the runner can still read it after the thread has died. */
  readonly position: LastPosition;
}

export interface LastPosition {
  /** Of the record being mapped, or -1. */
  setOffset(offset: number): void;
  /** The written form of the key being reduced, padded to whole words. */
  setKey(bytes: DataView, size: number): void;
}

/** What a trail says about a task that died. */
export interface LastSeen {
  file?: InputFile;
  offset?: number;
  key?: Uint8Array;
}

/** The rows of one file that start in [start, end). Both are true row starts. */
export interface Split {
  file: InputFile;
  start: number;
  end: number;
}

export interface Task {
  /** The split's number in the first stage, and the partition's in a later one. */
  readonly number: number;
  /** In the first stage. The workspace's reader is open on it. */
  readonly split?: Split;
  /** This partition's share of what was sent on `channel`, in the senders' order. Valid until the task ends. */
  segments(channel: string): Segment[];
  /**
   * Appends to a named output. Part files are written at once; a shared output may make the task wait for those
   * before it. `last` promises that the task writes nothing more, so that those after it need not wait.
   */
  write(output: string, bytes: Uint8Array, last?: boolean): void | Promise<void>;
  /** Call between batches. Lets the runner attend to signals, and throws if the task is no longer wanted. */
  pause(): void | Promise<void>;
}

/** One thread's code for one stage. */
export interface Stage {
  /** Runs once in each thread, before and after its tasks. */
  setup?(): void | Promise<void>;
  run(task: Task): Promise<void>;
  cleanup?(): void | Promise<void>;
}

export interface Program {
  /** The stage that the schedule calls `name`. */
  stage(name: string, workspace: Workspace): Stage;
  /** The error for a task whose thread ran out of heap. */
  outOfMemory?(seen: LastSeen): Promise<Error>;
}

/** Which program to make, and the JSON to make it from. */
export interface ProgramSpec {
  program: "job" | "join";
  data: unknown;
}

export type ProgramLoader = (spec: ProgramSpec) => Promise<Program>;

/** A stage after the first: a task for each partition of its channels. */
export interface ReduceStage {
  name: string;
  partitions: number;
  channels: string[];
  /** Too little work to be worth a container: on YARN the client runs it, as it does any third stage. */
  isLight?: boolean;
}

/** The part of a job that every thread needs. It is JSON, or as good as. */
export interface Schedule {
  files: InputFile[];
  splitBytes: number;
  recordLimit: RecordLimit;
  /** The kernel memory that a thread will allocate, unless records are very long. */
  kernelBytes: number;
  /** What it starts with, if less. */
  initialKernelBytes?: number;
  /** The stages after the one named "map". */
  stages: ReduceStage[];
  /** Threads note their tasks, spill and memory in their tallies. See profile.ts. */
  isProfiled?: boolean;
}

/** The schedule alone, without whatever else the object holds, so that it can be sent. */
export function scheduleIn({
  files,
  splitBytes,
  recordLimit,
  kernelBytes,
  initialKernelBytes,
  stages,
  isProfiled,
}: Schedule): Schedule {
  return { files, splitBytes, recordLimit, kernelBytes, initialKernelBytes, stages, isProfiled };
}

export const MAP_STAGE = "map";
export const REDUCE_STAGE = "reduce";

// The contract between runners and tasks. A user's job and the join are both programs.

import type { CodecName } from "../format/compress.ts";
import type { InputFile, RowReader } from "../format/file-format.ts";
import type { ReadBuffers, RecordLimit } from "../format/read-buffers.ts";
import type { Split } from "../format/splits.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { TaskMetrics } from "./metrics/task-metrics.ts";

/** Bytes that one task wrote to a spill file, grouped by partition. runs.ts has the layout. */
export interface Run {
  file: number;
  /** Where the run's index starts. */
  index: number;
}

/** The part of a run that belongs to one partition. */
export interface Segment {
  file: number;
  start: number;
  end: number;
}

/** A file that one thread appends to and every thread reads. */
export interface SpillFile extends Disposable {
  readonly id: number;
  readonly size: number;
  append(bytes: Uint8Array): void;
}

/** What a runner gives each of its threads. */
export interface Workspace {
  readonly kernel: Kernel;
  readonly readBuffers: ReadBuffers;
  readonly metrics: TaskMetrics;
  /** Lives until the job ends. */
  readonly spill: SpillFile;
  /** Creates an additional spill file, which the caller must dispose of. */
  createSpill(): SpillFile;
  readSpill(file: number, into: Uint8Array, position: number): void;
  /** Hands a run to the later stage that reads `channel`. */
  send(channel: string, run: Run): void;
  /** The record that user code is processing. The runner can still read it after the thread has died. */
  readonly position: LastPosition;
}

export interface LastPosition {
  /** Sets the file offset of the record being mapped, or -1 for none. */
  setOffset(offset: number): void;
  /** Sets the serialized key being reduced. `bytes` must be padded to whole words. */
  setKey(bytes: DataView, size: number): void;
}

/** The record that a task was processing when its thread died. */
export interface LastSeen {
  file?: InputFile;
  offset?: number;
  key?: Uint8Array;
}

export interface TaskInput {
  /** Both of its ends are aligned to row starts. */
  split: Split;
  /** Already positioned on the split. */
  reader: RowReader;
}

export interface Task {
  /** The split's number in the first stage, and the partition's in a later one. */
  readonly number: number;
  /** Only in the map stage. */
  readonly input?: TaskInput;
  /** This partition's share of what was sent on `channel`, in the senders' order. Valid until the task ends. */
  segments(channel: string): Segment[];
  /**
   * Appends to a named output. Part files are written immediately; a shared output may make the task wait for those
   * before it. `last` promises that the task writes nothing more, so that those after it need not wait.
   */
  write(output: string, bytes: Uint8Array, last?: boolean): void | Promise<void>;
  /** Call between batches. Lets the runner handle signals, and throws if the task has been cancelled. */
  pause(): void | Promise<void>;
}

/** One thread's code for one stage. */
export interface Stage {
  /** Runs once in each thread, before and after its tasks. */
  setup?(): void | Promise<void>;
  run(task: Task): Promise<void>;
  cleanup?(): void | Promise<void>;
  /** Runs last, even if a task failed. */
  dispose?(): void;
}

export interface Program {
  /** The stage that the schedule calls `name`. */
  stage(name: string, workspace: Workspace): Stage;
  /** The error for a task whose thread ran out of heap. */
  outOfMemory?(seen: LastSeen): Promise<Error>;
}

/** Which program to make, and the JSON to make it from. */
export interface ProgramSpec {
  program: "job" | "join" | "survey";
  data: unknown;
}

/** Loads the module that makes each kind of program. */
export type ProgramTable = Record<
  ProgramSpec["program"],
  () => Promise<{ createProgram(data: never): Program | Promise<Program> }>
>;

export interface StagePlan {
  name: string;
  /** One for each split in the map stage, and one for each partition of its channels in a later one. */
  tasks: number;
  channels: string[];
  /** On a cluster, tasks share a few containers by default. They can instead get one each, or run on the client. */
  placement?: "container-each" | "client";
}

/** The part of a run that every thread needs. It can be sent as JSON. */
export interface Schedule {
  files: InputFile[];
  splitBytes: number;
  recordLimit: RecordLimit;
  /** The kernel memory that a thread starts with. */
  kernelBytes: number;
  /** How many bytes of dead buffers a thread may keep before it collects them. See garbage.ts. */
  garbageBytes?: number;
  /** A thread waits for a larger write to its output, instead of copying the bytes and going on. */
  largestCopiedWrite?: number;
  /** The stages after the map stage. */
  stages: StagePlan[];
  /** The outputs whose part files are compressed, by name. */
  codecs?: Record<string, CodecName>;
  /** What ends the names of each output's part files, before a codec's extension. */
  extensions?: Record<string, string>;
  /** Whether threads record task times, spilled bytes and peak memory. See metrics/profile.ts. */
  isProfiled?: boolean;
}

export const MAP_STAGE = "map";
export const REDUCE_STAGE = "reduce";

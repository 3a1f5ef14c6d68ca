import type { InputFile } from "../format/file-format.ts";
import { InputOpener, type OpenerSettings, type UnpackRequest } from "../format/input-opener.ts";
import type { SeekableFile } from "../format/seekable-file.ts";
import type { SharedOutput } from "../fs/destination.ts";
import type { FileRef } from "../fs/file-ref.ts";
import type { OutputFolder } from "../fs/output-committer.ts";
import type { TaskMetrics } from "./metrics/task-metrics.ts";
import type { Program, ProgramSpec, Schedule } from "./program.ts";

export interface Progress {
  /** "map", "reduce", or another stage's name. */
  stage: string;
  /** Tasks finished, of `total`. */
  done: number;
  total: number;
  /** From 0 to 1, where the runner also knows how far the running tasks are. */
  fraction?: number;
}

export interface RunControl {
  /** Stops the run, removes what it wrote, and rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Receives status messages for the user, such as a cluster job's tracking URL. */
  onNote?: (note: string) => void;
}

/** A folder with part files for each task, or places that all tasks write to. The caller opens and commits them. */
export type WorkOutput = { folder: OutputFolder } | { shared: Record<string, SharedOutput> };

/** A program with everything needed to run it. */
export interface Work {
  name: string;
  /** This thread's instance. */
  program: Program;
  /** How other threads create their instances. Without it, the program runs on this thread alone. */
  spec?: ProgramSpec;
  schedule: Schedule;
  /** If given, the map stage reads these files instead of the schedule's, which are then only their heads. */
  batches?: AsyncIterable<InputFile[]>;
  output: WorkOutput;
  resources: Resources;
  /** On a cluster: files that tasks open by name, by their paths in a container. */
  sideFiles?: Record<string, FileRef>;
  /** If a task fails, the metrics that the runner has received so far are added to this. */
  partialMetrics?: TaskMetrics;
}

export interface Resources {
  /** The most tasks that run at the same time. It never changes the result. */
  threads: number;
  tempDir: string;
  /** The memory limit of the whole process, in bytes. */
  memory: number;
  /** Limits the address space of each thread's kernel, for environments such as YARN that enforce a limit. */
  kernelLimit?: number;
  /** Set if tasks run a user's code. Only worker threads run that, each with a heap of this size. */
  userCode?: {
    heapBytes: number;
    /** Whether the size follows from a limit that was asked for. */
    isLimited?: boolean;
  };
}

/** Decides where tasks run, and how runs travel between them. */
export interface Runner {
  /** Whether tasks run on other machines, which have neither this one's files nor its packages. */
  readonly isRemote: boolean;
  /** Starts threads while the caller prepares a run. Disposing of the result stops those that no run has used. */
  warmUp?(program: ProgramSpec["program"], resources: Pick<Resources, "threads" | "userCode">): Disposable;
  /** Unpacks a cluster's files there, unless this machine is faster. The results last until `cleanup` is disposed of. */
  unpack?(
    request: UnpackRequest,
    control: RunControl,
    cleanup: AsyncDisposableStack,
  ): Promise<SeekableFile[][]> | undefined;
  run(work: Work, control: RunControl): Promise<TaskMetrics>;
}

/** Opens inputs for a runner's tasks. What the runner unpacks for it lasts until `cleanup` is disposed of. */
export function openerFor(
  runner: Runner,
  settings: Omit<OpenerSettings, "tasksAreRemote"> & RunControl,
  cleanup: AsyncDisposableStack,
): InputOpener {
  const unpackOnCluster = (request: UnpackRequest) => runner.unpack?.(request, settings, cleanup);
  return new InputOpener({ ...settings, tasksAreRemote: runner.isRemote, unpackOnCluster });
}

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
  /** Hears of what a user should know meanwhile, such as a cluster job's tracking URL. */
  onNote?: (note: string) => void;
}

/** A folder with part files for each task, or places that all tasks write to. The caller opens and commits them. */
export type WorkOutput = { folder: OutputFolder } | { shared: Record<string, SharedOutput> };

/** A program with everything needed to run it. */
export interface Work {
  name: string;
  /** This thread's instance. */
  program: Program;
  /** How other threads get theirs. Without it, the program runs on this thread alone. */
  spec?: ProgramSpec;
  schedule: Schedule;
  output: WorkOutput;
  resources: Resources;
  /** On a cluster: files that tasks open by name, by their paths in a container. */
  sideFiles?: Record<string, FileRef>;
  /** If a task fails, this gets what tasks have reported, as far as the runner has it. */
  partialMetrics?: TaskMetrics;
}

export interface Resources {
  /** The most tasks at once. It never changes the result. */
  threads: number;
  tempDir: string;
  /** What the whole process may hold, in bytes. */
  memory: number;
  /** Bounds the address space of each thread's kernel, where that is policed. */
  kernelLimit?: number;
  /** Set if tasks run a user's code. Only worker threads run that, each with a heap of this size. */
  userCode?: { heapBytes: number };
}

/** Decides where tasks run, and how runs travel between them. */
export interface Runner {
  /** Whether tasks run on other machines, which have neither this one's files nor its packages. */
  readonly isRemote: boolean;
  /** Lets threads start while the caller prepares a run. Disposing of the result ends those that no run has taken. */
  warmUp?(program: ProgramSpec["program"], resources: Pick<Resources, "threads" | "userCode">): Disposable;
  run(work: Work, control: RunControl): Promise<TaskMetrics>;
}

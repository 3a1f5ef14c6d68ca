import type { Program, Recipe, Schedule } from "./program.ts";
import type { Tally } from "./tally.ts";

export interface Progress {
  /** "map", "reduce", or another stage's name. */
  stage: string;
  /** Tasks finished, of `total`. */
  done: number;
  total: number;
}

export interface RunControl {
  /** Stops the run, removes what it wrote, and rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** A folder with part files for each task and output. */
export interface FolderOutput {
  folder: string;
  overwrite: boolean;
}

/** A place that all tasks write to, in their order. Its owner opens and commits it. */
export type SharedOutput = { name: string } & (
  | { fd: number; seekable: boolean }
  /** It may keep the bytes. The next write waits for the promise. */
  | { write(bytes: Uint8Array): Promise<void> }
);

/** Only the embedded engine has these. */
export interface SharedOutputs {
  shared: Record<string, SharedOutput>;
}

/** A program with everything needed to run it. */
export interface Work extends Schedule {
  name: string;
  /** This thread's instance. */
  program: Program;
  /** How other threads get theirs. Without it, the program runs on this thread alone. */
  recipe?: Recipe;
  output: FolderOutput | SharedOutputs;
  resources: Resources;
}

export interface Resources {
  /** The most tasks at once. It never changes the result. */
  threads: number;
  tempDir: string;
  /** If set, tasks run user code: each thread gets this much heap, and the caller's thread runs none. */
  heapBytes?: number;
}

/** Decides where tasks run and how runs travel, and commits the output. */
export interface Runner {
  run(work: Work, control: RunControl): Promise<Tally>;
}

import type { ClusterOptions } from "../fs/hdfs/cluster-address.ts";
import type { WebHdfs } from "../fs/hdfs/webhdfs.ts";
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

/** Where work runs. */
export interface RunnerOptions extends ClusterOptions {
  runner?: "local" | "yarn";
  queue?: string;
  /** An archive of Node for the containers, or a command on the nodes. By default this machine's Node is shipped. */
  nodeRuntime?: string;
  /** The input for each map container: a size such as `128M`, or bytes. */
  mapSize?: string | number;
  /** Hadoop's own properties, such as `mapreduce.map.maxattempts`. */
  hadoop?: Record<string, string>;
}

/** The default for each task's memory on YARN. */
export const CONTAINER_MEMORY = "1G";

/** A folder with part files for each task and output. */
export interface FolderOutput {
  folder: string;
  overwrite: boolean;
}

/** The place is a folder in HDFS, which can take containers' part files as they are. */
export interface Parts {
  /** Every part starts with it, so tasks must not write it. */
  header: string;
  adopt(hdfs: WebHdfs, folder: string): Promise<void>;
}

/** A place that all tasks write to, in their order. Its owner opens and commits it. */
export type SharedOutput = { name: string; parts?: Parts } & ({ fd: number; seekable: boolean } | StreamOutput);

export interface StreamOutput {
  /** The next write waits for the promise. */
  write(bytes: Uint8Array): Promise<void>;
  /** It is done with the bytes by then. Otherwise it may keep them. */
  borrows?: boolean;
}

export interface SharedOutputs {
  shared: Record<string, SharedOutput>;
}

/** A program with everything needed to run it. */
export interface Work extends Schedule {
  name: string;
  /** This thread's instance. */
  program: Program;
  /** How other threads get theirs. Without it, the program runs on this thread alone. */
  spec?: ProgramSpec;
  output: FolderOutput | SharedOutputs;
  resources: Resources;
  /** On YARN: local files that tasks open by name, by their paths in a container. */
  sideFiles?: Record<string, string>;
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
  /** If set, tasks run user code: each thread gets this much heap, and the caller's thread runs none. */
  heapBytes?: number;
}

/** Decides where tasks run and how runs travel, and commits the output. */
export interface Runner {
  run(work: Work, control: RunControl): Promise<TaskMetrics>;
}

// What a run notes about itself for `--report`.
import type { TopKSpec } from "./top-k.ts";

/** Times are milliseconds since 1970. `bytes` is the task's split or partition. */
export interface TaskSpan {
  stage: string;
  number: number;
  /** Tells threads apart, on whatever machine. */
  thread: string;
  start: number;
  end: number;
  bytes: number;
}

/** Of very many tasks, the longest. */
export const TASKS: TopKSpec<[rank: number, tie: string, span: TaskSpan]> = { name: "tasks", capacity: 4000 };
/** The resident bytes of the largest process, negated. */
export const PEAK_MEMORY: TopKSpec<[rank: number, tie: string]> = { name: "peak memory", capacity: 1 };
/** A job's groups with the most records, negated. */
export const HEAVY_GROUPS: TopKSpec<[rank: number, key: string]> = { name: "heavy groups", capacity: 10 };
/** The names of sums. */
export const SPILLED_BYTES = "spilled bytes";
export const TASK_COUNT = "tasks";

// The measurements that a run records for `--report`.
import type { TopKSpec } from "./top-k.ts";

/** Times are milliseconds since 1970. `bytes` is the task's split or partition. */
export interface TaskSpan {
  stage: string;
  number: number;
  /** Identifies the thread, across machines. */
  thread: string;
  start: number;
  end: number;
  bytes: number;
}

/** The longest-running tasks, ranked by negated duration. */
export const TASKS: TopKSpec<[rank: number, tie: string, span: TaskSpan]> = { name: "tasks", capacity: 4000 };
// These cover all tasks, however many `TASKS` leaves out.
/** Ranked by the start, and by the negated end. */
export const FIRST_START: TopKSpec<[rank: number, tie: string]> = { name: "first start", capacity: 1 };
export const LAST_END: TopKSpec<[rank: number, tie: string]> = { name: "last end", capacity: 1 };
/** Ranked by negated bytes. */
export const LARGEST_PARTITION: TopKSpec<[rank: number, tie: string, number: number]> = {
  name: "largest partition",
  capacity: 1,
};
/** The peak resident memory of the largest process, ranked by negated bytes. */
export const PEAK_MEMORY: TopKSpec<[rank: number, tie: string]> = { name: "peak memory", capacity: 1 };
/** A job's largest groups, ranked by negated record count. */
export const HEAVY_GROUPS: TopKSpec<[rank: number, key: string]> = { name: "heavy groups", capacity: 10 };
/** Keys of `TaskMetrics.sums`. */
export const SPILLED_BYTES = "spilled bytes";
export const TASK_COUNT = "tasks";
export const THREAD_COUNT = "threads";
export const PARTITION_COUNT = "partitions";
export const PARTITION_BYTES = "partition bytes";

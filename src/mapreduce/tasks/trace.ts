// What a job's tasks note for `--trace`. Keys and values are as messages show them.
import type { TopKSpec } from "../../engine/metrics/top-k.ts";

export interface TracedRecord {
  key: string;
  value: string;
  /** Of a record on its way to the shuffle. */
  partition?: number;
}

/** A call of `setup`, `map`, `reduce` or `cleanup`: what it was given, and the first records that it wrote. */
export interface TracedCall {
  given: TracedRecord[];
  givenCount: number;
  wrote: TracedRecord[];
  wroteCount: number;
  /** Unless it is `map` or `reduce`. */
  method?: "setup" | "cleanup";
}

export interface TracedTask {
  /** The class that ran. */
  who: string;
  /** A mapper's. */
  file?: string;
  /** A reducer's. */
  partition?: number;
  calls: TracedCall[];
  /** There were more calls than these. */
  isTruncated: boolean;
}

/** Each is ranked by its task's number. */
export const MAP_TRACES: TopKSpec<[rank: number, tie: string, task: TracedTask]> = { name: "map traces", capacity: 8 };
export const REDUCE_TRACES: typeof MAP_TRACES = { name: "reduce traces", capacity: 8 };

// What a job's tasks record for `--trace`. Keys and values are formatted as in messages.
import type { TopKSpec } from "../../engine/metrics/top-k.ts";

export interface TracedRecord {
  key: string;
  value: string;
  /** Set for a record that goes to the shuffle. */
  partition?: number;
}

/** A call of `setup`, `map`, `reduce` or `cleanup`: what it was given, and the first records that it wrote. */
export interface TracedCall {
  given: TracedRecord[];
  givenCount: number;
  wrote: TracedRecord[];
  wroteCount: number;
  /** Undefined for `map` and `reduce`. */
  method?: "setup" | "cleanup";
}

export interface TracedTask {
  /** The class that ran. */
  who: string;
  /** The input file, for a map task. */
  file?: string;
  /** The partition, for a reduce task. */
  partition?: number;
  calls: TracedCall[];
  /** There were more calls than these. */
  isTruncated: boolean;
}

/** Each is ranked by its task's number. */
export const MAP_TRACES: TopKSpec<[rank: number, tie: string, task: TracedTask]> = { name: "map traces", capacity: 8 };
export const REDUCE_TRACES: typeof MAP_TRACES = { name: "reduce traces", capacity: 8 };

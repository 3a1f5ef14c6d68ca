import type { Counter } from "../../engine/metrics/counters.ts";
import type { Configuration } from "./configuration.ts";

/** What a task uses to write records and to reach its job's settings and counters. `K` and `V` are what it writes. */
export interface Context<K, V> {
  /** The key and value are copied at once, so either may be changed and written again. */
  write(key: K, value: V): void;
  getConfiguration(): Configuration;
  getCounter(group: string, name: string): Counter;
  /** Local paths of the files added with `job.addCacheFile`, in that order. */
  getCacheFiles(): string[];
  /** All calls with one message become one warning at the job's end, with their count and a few samples. */
  warn(message: string, sample?: unknown, count?: number): void;
  /** @internal See `MultipleOutputs`. */
  writeNamed(name: string, key: unknown, value: unknown): void;
}

/** The range of one file that a map task reads. */
export interface FileSplit {
  path: string;
  start: number;
  length: number;
}

export interface MapContext<K, V> extends Context<K, V> {
  getInputSplit(): FileSplit;
}

/** `KIn` is the key that the reducer is given. */
export interface ReduceContext<KIn, K, V> extends Context<K, V> {
  /** The key that came with the value last taken. Under a grouping comparator it changes within a group. */
  getCurrentKey(): KIn;
}

// What a join's tasks collect beside their counts of rows: a sample of unmatched keys, and the keys that repeat on
// both sides.

import { type HashTable, Sums } from "#kernel-binary";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { TopKSpec } from "../../engine/metrics/top-k.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { SIDE_NAMES } from "../options.ts";
import { KeyList, RANKED_KEY_BYTES } from "./key-list.ts";

/** A sample of this many rows gives a percentage to within about three points. */
export const SAMPLED_ROWS = 1024;
/** The kernel memory that a KeyStats takes, with some to spare. */
export const KEY_STATS_BYTES = 2.25 * SAMPLED_ROWS * RANKED_KEY_BYTES;

export const UNMATCHED: TopKSpec<[rank: number, key: string]>[] = SIDE_NAMES.map((side) => ({
  name: `unmatched ${side}`,
  capacity: SAMPLED_ROWS,
}));
export const MULTIPLIED: TopKSpec<[rank: number, key: string, left: number, right: number]> = {
  name: "multiplied",
  capacity: 10,
};

export type SumName = keyof typeof Sums.OFFSETS;

export function sumOf(metrics: TaskMetrics, name: SumName): number {
  return metrics.sums[name] ?? 0;
}

export class KeyStats {
  readonly sums: Sums;
  /** By side. */
  readonly unmatched: KeyList[];
  /** By build side. */
  private readonly multiplied: KeyList[];
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.sums = kernel.create(Sums);
    this.unmatched = UNMATCHED.map(({ capacity }) => new KeyList(kernel, capacity));
    this.multiplied = SIDE_NAMES.map(() => new KeyList(kernel, MULTIPLIED.capacity));
  }

  /** Makes the sample depend on the task, and not on which thread runs it. */
  startTask(task: number): void {
    for (const list of this.unmatched) list.reseed(task);
  }

  /** Adds the pairs of every key that was hit in `table`. */
  countPairs(buildSide: number, table: HashTable): void {
    this.kernel.loops.countPairs(this.sums.address, this.multiplied[buildSide].state.address, table.address);
  }

  /** Adds the pairs of the key at address `key`. */
  countPairsOfKey(buildSide: number, key: number, probes: number, partners: number): void {
    const topKeys = this.multiplied[buildSide].state.address;
    this.kernel.loops.countPairsOfKey(this.sums.address, topKeys, key, probes, partners);
  }

  /** Moves everything that was collected to `metrics`. */
  report(metrics: TaskMetrics): void {
    for (const side of [LEFT, RIGHT]) {
      const sample = metrics.topK(UNMATCHED[side]);
      for (const [rank, key] of this.unmatched[side].take()) sample.add([rank, key]);
      for (const [, key, probes, partners] of this.multiplied[side].take()) {
        const [left, right] = side === LEFT ? [partners, probes] : [probes, partners];
        metrics.topK(MULTIPLIED).add([-left * right, key, left, right]);
      }
    }
    for (const name of Object.keys(Sums.OFFSETS) as SumName[]) {
      metrics.addToSum(name, this.sums[name]);
      this.sums[name] = 0;
    }
  }
}

// What a join's tasks note beside the account: a sample of unmatched rows, and the keys that multiplied.

import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { TopKSpec } from "../../engine/metrics/top-k.ts";
import * as J from "../../kernel/join-layout.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { SIDE_NAMES } from "../options.ts";
import { KeyList } from "./key-list.ts";

/** With this many rows, a share is known to within about three points. */
const SAMPLED_ROWS = 1024;
/** The kernel memory that an observer takes, with some to spare. */
export const OBSERVER_BYTES = 2.25 * SAMPLED_ROWS * J.NOTE_BYTES;

export const UNMATCHED: TopKSpec<[rank: number, key: string]>[] = SIDE_NAMES.map((side) => ({
  name: `unmatched ${side}`,
  capacity: SAMPLED_ROWS,
}));
export const MULTIPLIED: TopKSpec<[rank: number, key: string, left: number, right: number]> = {
  name: "multiplied",
  capacity: 10,
};

/** The tally's sums, by their places among the kernel's. */
export const SUMS = {
  pairs: J.SUM_PAIRS,
  multipliedKeys: J.SUM_MULTIPLIED_KEYS,
  multipliedRows: J.SUM_MULTIPLIED_ROWS,
  unwrittenRows: J.SUM_UNWRITTEN_ROWS,
  outputBytes: J.SUM_UNWRITTEN_BYTES,
};

export function sumOf(metrics: TaskMetrics, name: keyof typeof SUMS): number {
  return metrics.sums[name] ?? 0;
}

export class Observer {
  /** The address of the kernel's sums. */
  readonly sums: number;
  /** By side. */
  readonly unmatched: KeyList[];
  /** By the side that was the table. */
  readonly multiplied: KeyList[];
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.sums = kernel.allocate(8 * Object.keys(SUMS).length);
    this.unmatched = UNMATCHED.map(({ capacity }) => new KeyList(kernel, capacity));
    this.multiplied = SIDE_NAMES.map(() => new KeyList(kernel, MULTIPLIED.capacity));
  }

  begin(task: number): void {
    for (const list of this.unmatched) list.restart(task);
  }

  /** Moves all that was noted to `tally`. */
  report(metrics: TaskMetrics): void {
    for (const side of [J.LEFT, J.RIGHT]) {
      const sample = metrics.topK(UNMATCHED[side]);
      for (const note of this.unmatched[side].take()) sample.add([note[0], note[1]]);
      for (const [rank, key, probes, partners] of this.multiplied[side].take())
        metrics.topK(MULTIPLIED).add(side === J.LEFT ? [rank, key, partners, probes] : [rank, key, probes, partners]);
    }
    const { bytes } = this.kernel;
    for (const [name, place] of Object.entries(SUMS)) {
      metrics.addToSum(name, bytes.readDoubleLE(this.sums + 8 * place));
      bytes.writeDoubleLE(0, this.sums + 8 * place);
    }
  }
}

import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { UNMATCHED } from "../exec/key-stats.ts";
import { figure, type RowFigure } from "./findings.ts";
import { isTruncated, partsOfKeys } from "./key-text.ts";

/** For an estimate from this many sampled rows, an error of a quarter is four standard deviations away. */
const RELIABLE_ROWS = 256;

/** The keys of one side's unmatched rows: of all of them, or of an even sample. */
export class UnmatchedSample {
  /** The distinct keys in the kernel's encoding, and the sampled rows with each. The most frequent come first. */
  readonly ranked: [key: string, rows: number][];
  /** The same, decoded, and without the keys that are too long for the sample to hold whole. */
  readonly keys: string[][];
  readonly counts: number[];
  readonly hasLongKeys: boolean;
  /** The sampled rows, of the side's `total` unmatched ones. */
  readonly size: number;
  readonly total: number;
  readonly side: number;

  constructor(metrics: TaskMetrics, side: number, total: number) {
    this.side = side;
    this.total = total;
    const sampled = metrics.topK(UNMATCHED[side]).unordered.map((item) => item[1]);
    const counts = new Map<string, number>();
    for (const key of sampled.sort()) counts.set(key, (counts.get(key) ?? 0) + 1);
    this.ranked = [...counts].sort((a, b) => b[1] - a[1]);
    const whole = this.ranked.filter((item) => !isTruncated(item[0]));
    this.keys = partsOfKeys(whole.map((item) => item[0]));
    this.counts = whole.map((item) => item[1]);
    this.hasLongKeys = whole.length < counts.size;
    this.size = sampled.length;
  }

  /** Roughly how many of the side's rows this many sampled ones stand for. */
  scale(sampled: number): number {
    return (sampled * this.total) / this.size;
  }

  /** The same as a figure to show, unless it could be wrong by a quarter. */
  figureFor(sampled: number): RowFigure | undefined {
    if (this.size === this.total) return figure(sampled, false);
    return sampled < RELIABLE_ROWS ? undefined : this.estimateFor(sampled);
  }

  estimateFor(sampled: number): RowFigure {
    return { rows: Math.min(figure(this.scale(sampled), true).rows, this.total), isEstimate: true };
  }

  /** The number of sampled rows whose keys satisfy `passes`. */
  rowsWhere(passes: (key: string[], at: number) => boolean): number {
    return this.keys.reduce((rows, key, at) => (passes(key, at) ? rows + this.counts[at] : rows), 0);
  }
}

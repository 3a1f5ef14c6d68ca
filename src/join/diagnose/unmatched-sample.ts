import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { UNMATCHED } from "../exec/key-stats.ts";
import { figure, type RowFigure, type UnmatchedKeys } from "./findings.ts";
import { isTruncated, partsOfKeys } from "./key-text.ts";

const LISTED_KEYS = 10;
/** A key that occurs less often than this in a sample may be there by chance, so its count is not scaled up. */
export const MIN_OCCURRENCES = 8;
/** A column's value is worth naming if it is in this share of the unmatched rows. */
const NOTABLE_SHARE = 1 / 5;

function countsOf(texts: string[], weights?: number[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (let at = 0; at < texts.length; at++) counts.set(texts[at], (counts.get(texts[at]) ?? 0) + (weights?.[at] ?? 1));
  return counts;
}

/** The keys of one side's unmatched rows: of all of them, or of an even sample. */
export class UnmatchedSample {
  /** The distinct keys, the most frequent first. */
  readonly keys: string[][];
  /** The sampled rows with each key. */
  readonly counts: number[];
  readonly isWhole: boolean;
  private readonly size: number;
  readonly side: number;
  readonly total: number;

  /** The side has `total` unmatched rows. */
  constructor(metrics: TaskMetrics, side: number, total: number) {
    this.side = side;
    this.total = total;
    const sampled = metrics.topK(UNMATCHED[side]).unordered.map((item) => item[1]);
    const counts = countsOf(sampled);
    const countOf = (key: string): number => counts.get(key) as number;
    const keys = [...counts.keys()].filter((key) => !isTruncated(key)).sort();
    const repeated = keys.filter((key) => countOf(key) > 1).sort((a, b) => countOf(b) - countOf(a));
    const ranked = repeated.concat(keys.filter((key) => countOf(key) === 1));
    this.keys = partsOfKeys(ranked);
    this.counts = ranked.map(countOf);
    this.size = sampled.length;
    this.isWhole = this.size === total;
  }

  /** How many of the side's rows this many sampled ones stand for. */
  scale(sampled: number, isExact = true): RowFigure {
    const { rows, isEstimate } = figure(
      this.isWhole ? sampled : (sampled * this.total) / this.size,
      !(this.isWhole && isExact),
    );
    return { rows: Math.min(rows, this.total), isEstimate };
  }

  /** The number of sampled rows whose keys satisfy `passes`. */
  rowsWhere(passes: (key: string[], at: number) => boolean): number {
    return this.keys.reduce((rows, key, at) => (passes(key, at) ? rows + this.counts[at] : rows), 0);
  }

  /** `columns` are the names of the key columns. */
  describe(columns: string[]): UnmatchedKeys {
    const keys = this.keys.slice(0, LISTED_KEYS).map((key, at) => {
      // The sample shows only that a rare key exists, not how many rows have it.
      const isRare = !this.isWhole && this.counts[at] < MIN_OCCURRENCES;
      return { key, ...(isRare ? figure(1, true) : this.scale(this.counts[at])) };
    });
    const parts = columns.flatMap((column, part) => {
      const values = columns.length > 1 ? this.keys.map((key) => key[part]) : [];
      const counts = countsOf(values, this.counts);
      const most = Math.max(...counts.values());
      const value = values.find((text) => counts.get(text) === most) as string;
      const isNotable = most >= Math.max(MIN_OCCURRENCES / 2, NOTABLE_SHARE * this.size);
      return isNotable && values.indexOf(value) < values.lastIndexOf(value)
        ? { column, value, ...this.scale(most) }
        : [];
    });
    return { keys, parts };
  }
}

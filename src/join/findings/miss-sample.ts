import type { Tally } from "../../job/tally.ts";
import { UNMATCHED } from "../tasks/observer.ts";
import { figure, type RowFigure, type UnmatchedKeys } from "./findings.ts";
import { isCut, partsOfKeys } from "./key-text.ts";

const LISTED_KEYS = 10;
/** A key that a sample holds less often may be no more frequent than any other. */
export const LEAST_SIGHTINGS = 8;
/** A column's value is worth naming if it is in this share of the unmatched rows. */
const NOTABLE_SHARE = 1 / 5;

function countsOf(texts: string[], weightOf: (at: number) => number): Map<string, number> {
  const counts = new Map<string, number>();
  texts.forEach((text, at) => void counts.set(text, (counts.get(text) ?? 0) + weightOf(at)));
  return counts;
}

/** The keys of one side's unmatched rows: of all of them, or of an even sample. */
export class MissSample {
  /** Each once, the most frequent first. */
  readonly keys: string[][];
  /** The sampled rows with each key. */
  readonly counts: number[];
  readonly isWhole: boolean;
  private readonly size: number;

  /** The side has `total` unmatched rows. */
  constructor(
    tally: Tally,
    readonly side: number,
    readonly total: number,
  ) {
    const sampled = tally.shortlist(UNMATCHED[side]).items.map((item) => item[1]);
    const counts = countsOf(sampled, () => 1);
    const countOf = (key: string): number => counts.get(key) as number;
    const keys = [...counts.keys()].filter((key) => !isCut(key)).sort();
    if (counts.size < sampled.length) keys.sort((a, b) => countOf(b) - countOf(a));
    this.keys = partsOfKeys(keys);
    this.counts = keys.map(countOf);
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

  /** The sampled rows whose keys pass. */
  rowsWhere(passes: (key: string[], at: number) => boolean): number {
    return this.keys.reduce((rows, key, at) => (passes(key, at) ? rows + this.counts[at] : rows), 0);
  }

  /** `columns` are the names of the key's. */
  describe(columns: string[]): UnmatchedKeys {
    const keys = this.keys.slice(0, LISTED_KEYS).map((key, at) => {
      // All that is known of a rarer key is that it is there.
      const isRare = !this.isWhole && this.counts[at] < LEAST_SIGHTINGS;
      return { key, ...(isRare ? figure(1, true) : this.scale(this.counts[at])) };
    });
    const parts = columns.flatMap((column, part) => {
      const values = columns.length > 1 ? this.keys.map((key) => key[part]) : [];
      const counts = countsOf(values, (at) => this.counts[at]);
      const most = Math.max(...counts.values());
      const value = values.find((text) => counts.get(text) === most) as string;
      const isNotable = most >= Math.max(LEAST_SIGHTINGS / 2, NOTABLE_SHARE * this.size);
      return isNotable && values.indexOf(value) < values.lastIndexOf(value)
        ? { column, value, ...this.scale(most) }
        : [];
    });
    return { keys, parts };
  }
}

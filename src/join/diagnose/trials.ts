import { KB, MB } from "../../errors/sizes.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { JoinPlan } from "../plan/plan.ts";
import type { RowFigure } from "./findings.ts";
import type { KeyRules, KeyTable } from "./key-table.ts";
import type { UnmatchedSample } from "./unmatched-sample.ts";

/** A search reads this fraction of the join's input, so that it adds little to the run time. */
const SEARCHED_PART = 1 / 128;
/** The fewest bytes to search, by side. Unmatched right rows are often expected, so they get less. */
const MIN_SEARCHED = [2 * MB, 256 * KB];
/** Once a search has found matches, measuring them may read this many times as much. */
const MEASURING_EFFORT = 2;

/** What a search of the other side found. */
interface Found {
  /** For each key, its partners in the `part` of that side that was read. */
  hits: Int32Array;
  part: number;
  /** The same, plus partners among that side's unmatched rows. Those are a biased sample, so they are not scaled up. */
  allHits: Int32Array;
}

/**
 * How many keys have partners that reading only `part` of a side missed, given how many had one or two in it
 * (Chao and Lin's estimator). It is right on average if partners are unique, and otherwise on the low side.
 */
function unseenKeys(once: number, twice: number, part: number): number {
  return part === 1 || once === 0 ? 0 : once ** 2 / (2 * twice + (once * part) / (1 - part));
}

/** Tries one side's unmatched keys against the other side, under other rules than the join's. */
export class Trials {
  private readonly budget: number;
  readonly plan: JoinPlan;
  readonly table: KeyTable;
  readonly misses: UnmatchedSample;
  readonly otherMisses: UnmatchedSample;
  /** The side's rows that already match. */
  readonly matched: number;

  constructor(plan: JoinPlan, table: KeyTable, misses: UnmatchedSample, otherMisses: UnmatchedSample, matched: number) {
    this.plan = plan;
    this.table = table;
    this.misses = misses;
    this.otherMisses = otherMisses;
    this.matched = matched;
    const bytes = plan.sides[LEFT].bytes + plan.sides[RIGHT].bytes;
    this.budget = Math.max(MIN_SEARCHED[misses.side], Math.floor(bytes * SEARCHED_PART));
  }

  /** For each of `keys`, how many partners a quick search finds. */
  async search(keys: string[][], rules: KeyRules): Promise<Int32Array> {
    return (await this.find(keys, rules, this.budget)).allHits;
  }

  /** Estimates how many unmatched rows would match under `rules`. `keys` replace the sample's keys, one for one. */
  async gain(rules: KeyRules, keys = this.misses.keys): Promise<RowFigure> {
    const { misses } = this;
    const { hits, part, allHits } = await this.find(keys, rules, MEASURING_EFFORT * this.budget);
    const keysWith = (count: number): number => hits.filter((found) => found === count).length;
    const unseenShare = Math.min(1, unseenKeys(keysWith(1), keysWith(2), part) / Math.max(1, keysWith(0)));
    const estimate = misses.rowsWhere((_, at) => hits[at] > 0) + unseenShare * misses.rowsWhere((_, at) => !hits[at]);
    const seen = misses.rowsWhere((_, at) => allHits[at] > 0);
    return misses.scale(Math.max(seen, estimate), part === 1 || seen === misses.total);
  }

  private async find(keys: string[][], rules: KeyRules, budget: number): Promise<Found> {
    const { table, otherMisses } = this;
    await table.buildFromKeys(keys, rules);
    const { part } = await table.probeWithSide(otherMisses.side, budget);
    const hits = table.hits();
    if (part === 1) return { hits, part, allHits: hits };
    await table.probeWithKeys(otherMisses.keys);
    return { hits, part, allHits: table.hits() };
  }
}

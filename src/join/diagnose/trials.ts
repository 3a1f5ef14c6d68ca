import { KB, MB } from "../../errors/sizes.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { RowCounts, SideAccount } from "../account.ts";
import { SIDE_NAMES } from "../options.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { figure, type RowFigure } from "./findings.ts";
import type { KeyRules, KeyTable } from "./key-table.ts";
import type { UnmatchedSample } from "./unmatched-sample.ts";

/** A search reads this fraction of the join's input, so that it adds little to the run time. */
const SEARCHED_PART = 1 / 128;
/** The fewest bytes to search, by side. Unmatched right rows are often expected, so they get less. */
const MIN_SEARCHED = [2 * MB, 256 * KB];
/** Once a search has found matches, measuring them may read this many times as much. */
const MEASURING_EFFORT = 2;
/** An estimate may leave out rows that were not tried, up to this fraction of it. */
const NEGLIGIBLE = 1 / 10;

/** What the trials of a finished join work with. */
export interface TrialSetting {
  plan: JoinPlan;
  counts: RowCounts;
  table: KeyTable;
  /** By side. */
  samples: UnmatchedSample[];
  isLibrary: boolean;
  /** Matches all keys again, under a changed plan. It is given only if figures must be exact. */
  recount?(changes: Partial<JoinPlan>): Promise<RowCounts>;
}

/** The sampled rows that a trial found, and whether it could have found no others. */
export interface Found {
  sampled: number;
  isComplete: boolean;
}

/** Tries one side's unmatched keys against the other side, under other rules than the join's. */
export class Trials {
  private readonly budget: number;
  readonly setting: TrialSetting;
  readonly plan: JoinPlan;
  readonly table: KeyTable;
  readonly misses: UnmatchedSample;
  readonly otherMisses: UnmatchedSample;
  /** What happened to the side's rows in the join. */
  readonly counts: SideAccount;

  constructor(setting: TrialSetting, side: number) {
    const { plan, samples } = setting;
    this.setting = setting;
    this.plan = plan;
    this.table = setting.table;
    this.misses = samples[side];
    this.otherMisses = samples[1 - side];
    this.counts = setting.counts[SIDE_NAMES[side]];
    const bytes = plan.sides[LEFT].bytes + plan.sides[RIGHT].bytes;
    this.budget = Math.max(MIN_SEARCHED[side], Math.floor(bytes * SEARCHED_PART));
  }

  /** For each of `keys`, how many partners a quick search finds. */
  async search(keys: string[][], rules: KeyRules): Promise<Int32Array> {
    return (await this.find(keys, rules, this.budget)).hits;
  }

  /** The sampled rows that would match under `rules`. `keys` replace the sample's keys, one for one. */
  async gain(rules: KeyRules, keys = this.misses.keys): Promise<Found> {
    const { hits, isComplete } = await this.find(keys, rules, MEASURING_EFFORT * this.budget);
    return { sampled: this.misses.rowsWhere((_, at) => hits[at] > 0), isComplete };
  }

  /**
   * The figure for the rows that a trial found, or undefined if it could be wrong by a quarter. `untried` rows outside
   * the sample may also count, and `countAll` counts exactly, for when the sample does not.
   */
  async figureFor(
    { sampled, isComplete }: Found,
    untried: number,
    countAll: () => Promise<number | undefined>,
  ): Promise<RowFigure | undefined> {
    const { misses } = this;
    const tried = misses.rowsWhere(() => true);
    const doubtful = untried + misses.scale(misses.size - (isComplete ? tried : sampled));
    const fromSample = misses.figureFor(sampled);
    if (fromSample?.isEstimate === false && doubtful === 0) return fromSample;
    const exact = this.setting.recount && (await countAll());
    if (exact !== undefined) return figure(exact, false);
    return fromSample && doubtful <= NEGLIGIBLE * fromSample.rows ? misses.estimateFor(sampled) : undefined;
  }

  /** How many more of the side's rows have an outcome under a changed plan. */
  async changeIn(outcome: keyof SideAccount, changes: Partial<JoinPlan>): Promise<number> {
    const counts = (await this.setting.recount?.(changes)) as RowCounts;
    return counts[SIDE_NAMES[this.misses.side]][outcome] - this.counts[outcome];
  }

  private async find(
    keys: string[][],
    rules: KeyRules,
    budget: number,
  ): Promise<{ hits: Int32Array; isComplete: boolean }> {
    const { table, otherMisses } = this;
    await table.buildFromKeys(keys, rules);
    const isComplete = (await table.probeWithSide(otherMisses.side, budget)).part === 1;
    // Partners that were not read are most likely among the other side's unmatched rows.
    if (!isComplete) await table.probeWithKeys(otherMisses.keys);
    return { hits: table.hits(), isComplete };
  }
}

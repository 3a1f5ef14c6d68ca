// A join's summary: what happened to every row. Tasks keep it in counters, so it works on every runner.

import type { Counter, Counters } from "../engine/metrics/counters.ts";
import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import { DataError } from "../errors/errors.ts";
import { plural } from "../errors/wording.ts";
import type { Findings, KeyCount } from "./diagnose/findings.ts";
import { sumOf } from "./exec/key-stats.ts";
import type { Kind, Strategy } from "./options.ts";
import type { JoinPlan } from "./plan/plan.ts";

export const ACCOUNT = "Join";
export const OUTPUT_ROWS = "output rows";
const SIDE_GROUPS = ["Join: left", "Join: right"];

export interface SideAccount {
  /** All rows but the header: the sum of the five below. */
  rows: number;
  matched: number;
  unmatched: number;
  emptyKey: number;
  /** Blank lines, lines above the header, comments, copies of the header and footers. */
  skipped: number;
  /** Rows that went to `badRows`. */
  setAside: number;
}

export interface RowCounts {
  kind: Kind;
  strategy: Strategy;
  left: SideAccount;
  right: SideAccount;
  outputRows: number;
}

export interface JoinAccount extends RowCounts, Findings {
  /** In a dry run, the size that the output would have. */
  outputBytes?: number;
  /** Set if the output is compressed or has another format, so that `outputBytes` is its size as plain CSV. */
  isSizeOfCsv?: boolean;
}

export interface JoinResult {
  /** The plan that was run, which differs from the first one after a fallback. */
  plan: JoinPlan;
  metrics: TaskMetrics;
  account: JoinAccount;
  /** For a report: each side's keys with the most rows, matched or not. */
  heaviestKeys?: KeyCount[][];
}

/** `failOnUnmatched` found left rows without a partner. */
export class UnmatchedError extends DataError {
  readonly account: JoinAccount;

  constructor(file: string, account: JoinAccount) {
    const rows = plural(account.left.unmatched + account.left.emptyKey, "left row");
    super(file, undefined, `${rows} without a partner (--fail-on-unmatched); --unmatched-left FILE lists them`);
    this.account = account;
  }
}

export function rowCounter(counters: Counters, side: number, outcome: keyof SideAccount): Counter {
  return counters.findCounter(SIDE_GROUPS[side], outcome);
}

function sideAccount(counters: Counters, group: string): SideAccount {
  const [rows, ...outcomes] = ["rows", "matched", "unmatched", "emptyKey", "skipped", "setAside"].map((name) =>
    counters.findCounter(group, name).getValue(),
  );
  // Rows are counted when they are read and again by outcome, so a lost row cannot go unnoticed.
  if (outcomes.reduce((sum, count) => sum + count) !== rows)
    throw new Error(`${group}: ${rows} rows were read, but their outcomes are ${outcomes}`);
  const [matched, unmatched, emptyKey, skipped, setAside] = outcomes;
  return { rows, matched, unmatched, emptyKey, skipped, setAside };
}

export function countsOf({ kind, strategy }: { kind: Kind; strategy: Strategy }, metrics: TaskMetrics): RowCounts {
  const { counters } = metrics;
  const [left, right] = SIDE_GROUPS.map((group) => sideAccount(counters, group));
  const outputRows = counters.findCounter(ACCOUNT, OUTPUT_ROWS).getValue() + sumOf(metrics, "unwrittenRows");
  return { kind, strategy, left, right, outputRows };
}

export function hasMisses({ left, right }: RowCounts): boolean {
  return left.unmatched + right.unmatched > 0;
}

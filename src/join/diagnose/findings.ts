// What a join reports besides its counts: why rows did not match, and which keys repeat on both sides.

import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { MULTIPLIED, sumOf } from "../exec/key-stats.ts";
import type { JoinOptions, SideName } from "../options.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { keyParts } from "./key-text.ts";

export interface RowFigure {
  rows: number;
  /** It comes from a sample, is rounded to two digits, and is right within a quarter. */
  isEstimate: boolean;
}

/** The key is given as it was compared, for example in lower case under `ignoreCase`. */
export interface KeyCount extends RowFigure {
  key: string[];
}

export interface UnmatchedKeys {
  /** The most frequent first. Of a large side, only those whose counts a sample can tell. */
  keys: KeyCount[];
  /** Further unmatched keys of a large side. Their counts and ranks are unknown. */
  examples: string[][];
  /** Values of one key column that many different unmatched keys share. */
  parts: ({ column: string; value: string } & RowFigure)[];
}

/** It has no `rows` if a sample cannot tell them within a quarter. */
export interface Hint extends Partial<RowFigure> {
  cause: "case" | "number" | "spelling" | "null" | "columnOrder" | "header";
  /** The side whose unmatched rows `rows` counts. */
  side: SideName;
  /** The options to change. */
  options: JoinOptions;
  message: string;
}

export interface Multiplied {
  /** How many keys repeat on both sides, and the rows that they make. */
  keys: number;
  rows: number;
  /** The keys that make the most output rows, with their row counts on each side. */
  top: { key: string[]; left: number; right: number }[];
}

/** Each field is present only if there is something to report. */
export interface Findings {
  unmatchedKeys?: Record<SideName, UnmatchedKeys>;
  hints?: Hint[];
  multiplied?: Multiplied;
}

export function figure(rows: number, isEstimate: boolean): RowFigure {
  return { rows: isEstimate ? Math.round(Number(rows.toPrecision(2))) : rows, isEstimate };
}

export function multipliedIn({ kind }: JoinPlan, metrics: TaskMetrics): Multiplied | undefined {
  const keys = sumOf(metrics, "multipliedKeys");
  if (keys === 0 || kind === "cross") return undefined;
  const top = metrics.topK(MULTIPLIED).items.map(([, key, left, right]) => ({ key: keyParts(key), left, right }));
  return { keys, rows: sumOf(metrics, "multipliedRows"), top };
}

// Estimates from samples, before a join runs, whether its output could be enormous. If so, a dry run measures it.
import { KB, MB } from "../../errors/sizes.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import { MULTIPLIED, sumOf } from "../exec/key-stats.ts";
import type { JoinPlan } from "../plan/plan.ts";
import type { Coverage, KeyTable } from "./key-table.ts";

const ENORMOUS_FACTOR = 100;
const ENORMOUS_BYTES = 1e9;
/** Estimates are rough, so a dry run starts once one reaches this fraction of the limit. */
const MARGIN = 1 / 3;
const TABLE_BYTES = 128 * KB;
const PROBED_PART = 1 / 128;
const MIN_PROBED = 2 * MB;
/** Samples of sorted files rarely share keys, so a dry run also starts if keys repeat this often on both sides. */
const MANY_REPEATS = 8;
/** One character and a line end. */
const SHORTEST_ROW = 2;

export interface Repetition extends Coverage {
  /** The sampled rows that share a row's key: `usual` is the mean over all rows, and `most` is the maximum. */
  usual: number;
  most: number;
  /** The most frequent keys that repeat, in the kernel's encoding. */
  top: [key: string, rows: number][];
}

/** Builds the table from a sample of a side, and measures how often its keys repeat. */
export async function repetitionIn(table: KeyTable, side: number, budget: number): Promise<Repetition> {
  const coverage = await table.buildFromSide(side, budget);
  table.probeWithItself();
  const metrics = table.takePairs();
  const top = metrics.topK(MULTIPLIED).items.map(([, key, rows]): [string, number] => [key, rows]);
  return { ...coverage, usual: sumOf(metrics, "pairs") / Math.max(1, coverage.rows), most: top[0]?.[1] ?? 1, top };
}

/** An output of more bytes than this gets a warning. */
export function enormousBytes({ sides }: JoinPlan): number {
  return Math.max(ENORMOUS_BYTES, ENORMOUS_FACTOR * (sides[LEFT].bytes + sides[RIGHT].bytes));
}

export async function mayBeEnormous(plan: JoinPlan, keyTable: () => KeyTable): Promise<boolean> {
  const bytes = plan.sides.map((side) => side.bytes);
  const limit = enormousBytes(plan);
  // The worst case: every row matches every row, and all rows are as short as possible.
  if (plan.rules.pair.length === 0 || (2 * bytes[LEFT] * bytes[RIGHT]) / SHORTEST_ROW < limit) return false;

  const table = keyTable();
  const rowBytes = (side: number, { part, rows }: Coverage): number => (bytes[side] * part) / Math.max(1, rows);
  const budget = Math.max(MIN_PROBED, (bytes[LEFT] + bytes[RIGHT]) * PROBED_PART);
  let isManyToMany = true;
  for (const side of bytes[LEFT] < bytes[RIGHT] ? [LEFT, RIGHT] : [RIGHT, LEFT]) {
    const sample = await repetitionIn(table, side, TABLE_BYTES);
    const mostPerByte = sample.most * (1 + rowBytes(side, sample) / SHORTEST_ROW);
    if (sample.part === 1 && mostPerByte * bytes[1 - side] < limit) return false;
    isManyToMany &&= sample.usual >= MANY_REPEATS && sample.part < 1;
    if (sample.most === 1) continue;
    const probing = await table.probeWithSide(1 - side, budget);
    const pairs = sumOf(table.takePairs(), "pairs") / (sample.part * probing.part);
    if (pairs * (rowBytes(side, sample) + rowBytes(1 - side, probing)) > MARGIN * limit) return true;
  }
  return isManyToMany;
}

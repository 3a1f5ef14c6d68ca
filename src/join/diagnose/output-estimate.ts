// Says when an output is enormous, and estimates from samples whether that of a join on a cluster is.
// A local join checks all its rows instead, in exec/size-guard.ts.
import { KB, MB } from "../../errors/sizes.ts";
import { INFLATION } from "../../format/unpack/unpacker.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import { MULTIPLIED, sumOf } from "../exec/key-stats.ts";
import { ENORMOUS_FACTOR, type JoinPlan } from "../plan/plan.ts";
import { expectedTotal } from "../plan/side.ts";
import { SHORTEST_ROW } from "./exactness.ts";
import type { Coverage, KeyTable } from "./key-table.ts";

const ENORMOUS_BYTES = 1e9;
/** Estimates are rough, so a dry run starts once one reaches this fraction of the limit. */
const MARGIN = 1 / 3;
const TABLE_BYTES = 128 * KB;
const PROBED_PART = 1 / 128;
const MIN_PROBED = 2 * MB;
/** Samples of sorted files rarely share keys, so a dry run also starts if keys repeat this often on both sides. */
const MANY_REPEATS = 8;

interface Repetition extends Coverage {
  /** The sampled rows that share a row's key: `usual` is the mean over all rows, and `most` is the maximum. */
  usual: number;
  most: number;
}

/** Builds the table from a sample of a side, and measures how often its keys repeat. */
async function repetitionIn(table: KeyTable, side: number, budget: number): Promise<Repetition> {
  const coverage = await table.buildFromSide(side, budget);
  table.probeWithItself();
  const metrics = table.takePairs();
  const most = metrics.topK(MULTIPLIED).items[0]?.[2] ?? 1;
  return { ...coverage, usual: sumOf(metrics, "pairs") / Math.max(1, coverage.rows), most };
}

/** An output of more bytes than this gets a warning. */
export function enormousBytes({ sides }: JoinPlan): number {
  const leastBytes = Math.max(sides[LEFT].bytes + sides[RIGHT].bytes, expectedTotal(sides) / INFLATION);
  return Math.max(ENORMOUS_BYTES, ENORMOUS_FACTOR * leastBytes);
}

/** The worst case is that every row matches every row, and all rows are as short as possible. */
export function canBeEnormous(plan: JoinPlan): boolean {
  const [left, right] = plan.sides;
  return plan.rules.pair.length > 0 && (2 * left.bytes * right.bytes) / SHORTEST_ROW >= enormousBytes(plan);
}

export async function samplesSuggestEnormous(plan: JoinPlan, table: KeyTable): Promise<boolean> {
  const bytes = plan.sides.map((side) => side.bytes);
  const limit = enormousBytes(plan);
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

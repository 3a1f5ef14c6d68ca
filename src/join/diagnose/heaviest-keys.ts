import { MB } from "../../errors/sizes.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { figure, type KeyCount } from "./findings.ts";
import { KeyTable } from "./key-table.ts";
import { keyParts } from "./key-text.ts";
import { repetitionIn } from "./output-estimate.ts";
import { MIN_OCCURRENCES } from "./unmatched-sample.ts";

const SAMPLE_BYTES = 2 * MB;

/** The keys with the most rows on each side, matched or not. */
export async function heaviestKeys(plan: JoinPlan): Promise<KeyCount[][]> {
  const table = new KeyTable(plan);
  const bySide: KeyCount[][] = [];
  for (const side of [LEFT, RIGHT]) {
    const { part, top } = await repetitionIn(table, side, SAMPLE_BYTES);
    const sure = top.filter(([, rows]) => part === 1 || rows >= MIN_OCCURRENCES);
    bySide.push(sure.map(([key, rows]) => ({ key: keyParts(key), ...figure(rows / part, part < 1) })));
  }
  return bySide;
}

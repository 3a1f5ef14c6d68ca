// Explains unmatched rows: their most frequent keys, and the causes that a trial on a sample confirms.

import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { RowCounts } from "../account.ts";
import { SIDE_NAMES } from "../options.ts";
import type { JoinPlan } from "../plan/plan.ts";
import type { Request } from "../plan/request.ts";
import type { Findings, Hint } from "./findings.ts";
import { headerHints } from "./header-hints.ts";
import type { KeyTable } from "./key-table.ts";
import { keyHints } from "./match-hints.ts";
import { markerHints } from "./null-hints.ts";
import { Trials } from "./trials.ts";
import { UnmatchedSample } from "./unmatched-sample.ts";

export async function explainUnmatched(
  request: Request,
  plan: JoinPlan,
  counts: RowCounts,
  metrics: TaskMetrics,
  table: KeyTable,
): Promise<Findings> {
  const samples = SIDE_NAMES.map((name, side) => new UnmatchedSample(metrics, side, counts[name].unmatched));
  const hints: Hint[] = [];
  for (const side of [LEFT, RIGHT]) {
    if (samples[side].keys.length === 0) continue;
    request.options.signal?.throwIfAborted();
    const trials = new Trials(plan, table, samples[side], samples[1 - side], counts[SIDE_NAMES[side]].matched);
    // An option that makes left rows match also makes their partners match, so it is suggested only once.
    const isExplained = hints.some(({ cause }) => cause !== "header" && cause !== "null");
    // Unused rows are normal in a lookup table, and the trial of the left rows has already searched its keys.
    const isLookup = side === RIGHT && counts.left.unmatched > 0 && counts.right.rows < counts.left.rows;
    const found = [
      ...(isExplained || isLookup ? [] : await keyHints(trials)),
      ...(await markerHints(trials)),
      ...(await headerHints(trials, request)),
    ];
    const repeats = ({ options }: Hint): boolean =>
      options.matchEmpty === true && hints.some((hint) => hint.options.matchEmpty);
    hints.push(...found.filter((hint) => !repeats(hint)));
  }
  const [left, right] = plan.sides.map(({ keys, names }, side) =>
    samples[side].describe(keys.map((key) => names[key])),
  );
  return { unmatchedKeys: { left, right }, hints };
}

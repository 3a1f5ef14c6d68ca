// Explains unmatched rows: their most frequent keys, and the causes that a trial on a sample confirms.

import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { JoinResult } from "../account.ts";
import { SIDE_NAMES } from "../options.ts";
import type { PreparedJoin } from "../prepare-join.ts";
import { isCountedExactly } from "./exactness.ts";
import type { Findings, Hint } from "./findings.ts";
import { describeUnmatchedKeys } from "./frequent-keys.ts";
import { headerHints } from "./header-hints.ts";
import type { KeyTable } from "./key-table.ts";
import { keyHints } from "./match-hints.ts";
import { markerHints } from "./null-hints.ts";
import { type TrialSetting, Trials } from "./trials.ts";
import { UnmatchedSample } from "./unmatched-sample.ts";

export async function explainUnmatched(
  { request, spelling }: PreparedJoin,
  { plan, account: counts, metrics }: JoinResult,
  table: KeyTable,
  recount: TrialSetting["recount"],
): Promise<Findings> {
  const samples = SIDE_NAMES.map((name, side) => new UnmatchedSample(metrics, side, counts[name].unmatched));
  const isExact = [LEFT, RIGHT].every((side) => isCountedExactly(plan, side, request.options));
  const setting = { plan, counts, table, samples, isLibrary: !!spelling, recount: isExact ? recount : undefined };
  const hints: Hint[] = [];
  for (const side of [LEFT, RIGHT]) {
    if (samples[side].keys.length === 0) continue;
    request.options.signal?.throwIfAborted();
    const trials = new Trials(setting, side);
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
  if (spelling) for (const hint of hints) hint.message = spelling.text(hint.message);
  const [left, right] = samples.map((sample) => describeUnmatchedKeys(plan, metrics, sample));
  return { unmatchedKeys: { left, right }, hints };
}

import { plural, quote, withCommas } from "../errors/wording.ts";
import type { JoinAccount } from "../join/account.ts";
import type { RowFigure, UnmatchedKeys } from "../join/diagnose/findings.ts";
import { describeKey, describeMultiplied, describeRows, NAMED_KEYS } from "../join/diagnose/messages.ts";
import { SIDE_NAMES } from "../join/options.ts";

function describeFigure({ rows, isEstimate }: RowFigure): string {
  return `${isEstimate ? "about " : ""}${withCommas(rows)}`;
}

export function describePart(
  { column, value, ...rows }: UnmatchedKeys["parts"][number],
  side: string,
  total: number,
): string {
  return `${quote(column)} is ${quote(value)} in ${describeFigure(rows)} of the ${plural(total, `unmatched ${side} row`)}`;
}

function describeUnmatched({ keys, examples, parts }: UnmatchedKeys, side: string, total: number): string[] {
  const named = [...keys.map(({ key }) => key), ...examples].slice(0, NAMED_KEYS);
  if (named.length === 0) return [];
  const frequent = keys
    .slice(0, NAMED_KEYS)
    .filter(({ rows }) => rows > 1)
    .map((count) => `${describeKey(count.key)} (${describeRows(count)})`);
  const list =
    frequent.length > 0
      ? `most frequent: ${frequent.join(", ")}`
      : `${total > named.length ? "such as: " : ""}${named.map(describeKey).join(", ")}`;
  const heading = `unmatched ${side} keys${frequent.length > 0 || total > named.length ? "," : ":"}`;
  return [`${heading} ${list}`, ...parts.map((part) => `  ${describePart(part, side, total)}`)];
}

/** The lines that follow the counts. */
export function describeFindings(account: JoinAccount): string[] {
  const { unmatchedKeys, hints = [], multiplied } = account;
  return [
    ...SIDE_NAMES.flatMap((side) =>
      unmatchedKeys ? describeUnmatched(unmatchedKeys[side], side, account[side].unmatched) : [],
    ),
    ...(multiplied ? [describeMultiplied(multiplied)] : []),
    ...hints.map(({ message }) => `hint: ${message}`),
  ];
}

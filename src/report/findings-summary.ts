import { formatSize } from "../errors/sizes.ts";
import { plural, quote, withCommas } from "../errors/wording.ts";
import type { JoinAccount } from "../join/account.ts";
import type { Multiplied, RowFigure, UnmatchedKeys } from "../join/diagnose/findings.ts";
import { describeKey, describeProduct, describeRows } from "../join/diagnose/phrases.ts";
import type { JoinPlan } from "../join/plan/plan.ts";
import { SIDE_NAMES } from "../join/plan/request.ts";

const NAMED_KEYS = 3;

export function describeFigure({ rows, isEstimate }: RowFigure): string {
  return `${isEstimate ? "about " : ""}${withCommas(rows)}`;
}

export function describePart(
  { column, value, ...rows }: UnmatchedKeys["parts"][number],
  side: string,
  total: number,
): string {
  return `${quote(column)} is ${quote(value)} in ${describeFigure(rows)} of the ${plural(total, `unmatched ${side} row`)}`;
}

function describeUnmatched({ keys, parts }: UnmatchedKeys, side: string, total: number): string[] {
  if (keys.length === 0) return [];
  const named = keys.slice(0, NAMED_KEYS);
  const frequent = named
    .filter(({ rows }) => rows > 1)
    .map((count) => `${describeKey(count.key)} (${describeRows(count)})`);
  const list =
    frequent.length > 0
      ? `most frequent: ${frequent.join(", ")}`
      : `${total > named.length ? "such as: " : ""}${named.map(({ key }) => describeKey(key)).join(", ")}`;
  const heading = `unmatched ${side} keys${frequent.length > 0 || total > named.length ? "," : ":"}`;
  return [`${heading} ${list}`, ...parts.map((part) => `  ${describePart(part, side, total)}`)];
}

export function describeRepeats({ keys, rows }: Multiplied): string {
  return `${plural(keys, "key")} ${keys === 1 ? "repeats on both sides and makes" : "repeat on both sides and make"} ${plural(rows, "row")}`;
}

function describeMultiplied(multiplied: Multiplied): string {
  const top = multiplied.top.slice(0, NAMED_KEYS).map(describeProduct).join(", ");
  return `${describeRepeats(multiplied)}${multiplied.keys > NAMED_KEYS ? ", most of all" : ":"} ${top}`;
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

function whatMultiplied({ multiplied }: JoinAccount): string {
  return multiplied ? `\n${describeMultiplied(multiplied)}` : "";
}

export function describeTooMany(account: JoinAccount, maxRows: number): string {
  const problem = `the join would write ${plural(account.outputRows, "row")}, more than --max-rows ${withCommas(maxRows)}`;
  return `${problem}; nothing was written${whatMultiplied(account)}`;
}

export function describeEnormous(account: JoinAccount, { sides }: JoinPlan): string {
  const bytes = account.outputBytes as number;
  const times = withCommas(Math.floor(bytes / (sides[0].bytes + sides[1].bytes)));
  const size = `${plural(account.outputRows, "row")}, ${formatSize(bytes)}, ${times} times its input`;
  return `warning: the join is about to write ${size}; --max-rows N stops such a join${whatMultiplied(account)}`;
}

import { flagOf } from "../../engine/options.ts";
import { formatSize } from "../../errors/sizes.ts";
import { plural, quote, shellWord, withCommas } from "../../errors/wording.ts";
import { csvLine } from "../../format/csv/csv-line.ts";
import type { JoinAccount } from "../account.ts";
import { JOIN_OPTIONS, type JoinOptions } from "../options.ts";
import type { JoinPlan } from "../plan/plan.ts";
import type { Side } from "../plan/side.ts";
import type { Multiplied, RowFigure } from "./findings.ts";

/** A summary names this many keys at most. */
export const NAMED_KEYS = 3;

export function describeKey(key: string[]): string {
  return key.map(quote).join("+");
}

export function describeRows(figure: RowFigure | undefined, noun = "row"): string {
  return figure ? `${figure.isEstimate ? "about " : ""}${plural(figure.rows, noun)}` : `some ${noun}s`;
}

/** Options whose values are lists or `true`, as the words of a command line. */
export function wordsOf(options: JoinOptions): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = flagOf(name);
    if (value === true) return flag;
    return JOIN_OPTIONS[name].isRepeatable
      ? value.flatMap((item: string) => [flag, item])
      : [flag, csvLine(value, ",")];
  });
}

/** Such options, ready to be pasted into a call of the library or into a shell. */
export function describeOptions(options: JoinOptions, isLibrary: boolean): string {
  return isLibrary ? JSON.stringify(options) : wordsOf(options).map(shellWord).join(" ");
}

function describeProduct({ key, left, right }: Multiplied["top"][number]): string {
  return `${describeKey(key)} (${withCommas(left)} x ${withCommas(right)} = ${plural(left * right, "row")})`;
}

/** How an option can refer to a column: by its name if that is unique, and otherwise by its position. */
export function columnName({ hasHeader, names }: Pick<Side, "hasHeader" | "names">, column: number): string {
  const name = names[column];
  const isOwn = hasHeader && name.trim() !== "" && names.indexOf(name) === names.lastIndexOf(name);
  return isOwn ? name : String(column + 1);
}

export function describeRepeats({ keys, rows }: Multiplied): string {
  return `${plural(keys, "key")} ${keys === 1 ? "repeats on both sides and makes" : "repeat on both sides and make"} ${plural(rows, "row")}`;
}

export function describeMultiplied(multiplied: Multiplied): string {
  const top = multiplied.top.slice(0, NAMED_KEYS).map(describeProduct).join(", ");
  return `${describeRepeats(multiplied)}${multiplied.keys > NAMED_KEYS ? "; the top keys are" : ":"} ${top}`;
}

function multipliedLine({ multiplied }: JoinAccount): string {
  return multiplied ? `\n${describeMultiplied(multiplied)}` : "";
}

export function describeTooMany(account: JoinAccount, maxRows: number): string {
  const problem = `the join would write ${plural(account.outputRows, "row")}, more than --max-rows ${withCommas(maxRows)}`;
  return `${problem}; nothing was written${multipliedLine(account)}`;
}

export function describeEnormous(account: JoinAccount, { sides }: JoinPlan): string {
  const bytes = account.outputBytes as number;
  const times = withCommas(Math.floor(bytes / (sides[0].bytes + sides[1].bytes)));
  const size = `${plural(account.outputRows, "row")}, ${formatSize(bytes)}, ${times} times its input`;
  return `warning: the join is about to write ${size}; --max-rows N stops such a join${multipliedLine(account)}`;
}

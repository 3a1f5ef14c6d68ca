import { plural, quote, withCommas } from "../../errors/wording.ts";
import type { Side } from "../plan/side.ts";
import type { Multiplied, RowFigure } from "./findings.ts";

export function describeKey(key: string[]): string {
  return key.map(quote).join("+");
}

export function describeRows({ rows, isEstimate }: RowFigure, noun = "row"): string {
  return `${isEstimate ? "about " : ""}${plural(rows, noun)}`;
}

export function describeProduct({ key, left, right }: Multiplied["top"][number]): string {
  return `${describeKey(key)} (${withCommas(left)} x ${withCommas(right)} = ${plural(left * right, "row")})`;
}

/** How an option can name a column: by its position, unless it has a name of its own. */
export function columnName({ hasHeader, names }: Pick<Side, "hasHeader" | "names">, column: number): string {
  const name = names[column];
  const isOwn = hasHeader && name.trim() !== "" && names.indexOf(name) === names.lastIndexOf(name);
  return isOwn ? name : String(column + 1);
}

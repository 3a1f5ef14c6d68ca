// Error messages for malformed rows.

import { formatSize } from "../../errors/sizes.ts";
import { plural, withCommas } from "../../errors/wording.ts";
import * as K from "../../kernel/layout.ts";
import type { RecordLimit } from "../read-buffers.ts";
import type { TextLayout } from "./text-layout.ts";

export function describeRagged(fields: number, { columns, names, hasTrailingDelimiter }: TextLayout): string {
  const expected = `where the ${names ? "header" : "first row"} has ${withCommas(columns)}`;
  return `${plural(fields, "field")} ${expected}${hasTrailingDelimiter ? " and the first rows end with a delimiter" : ""}`;
}

export function secondTableFault(headerLine: number, { remedies }: TextLayout): string {
  const problem = `this line follows a blank one and holds names of the header at line ${headerLine}, so it starts a second table`;
  const keepOne = `keep one table with ${remedies.skip}, or with ${remedies.footer.replace("COUNT", "N")}`;
  return `${problem}; ${keepOne}; if the line is a row, remove the blank line`;
}

export function tooLongFault(limit: RecordLimit): string {
  return `a record is longer than ${formatSize(limit.bytes)}; if it really is, raise ${limit.option}`;
}

/** Describes the error that stopped the scanner. `inQuotes` means that it stopped inside a quoted field. */
export function scanFault(stop: number, inQuotes: boolean, { remedies }: TextLayout, limit: RecordLimit): string {
  const orPlain = `if quotes are plain text in this file, use ${remedies.quotes}`;
  if (stop === K.STOP_UNCLOSED_QUOTE) return `a quote opens here and never closes; close it, or ${orPlain}`;
  if (stop === K.STOP_TEXT_AFTER_QUOTE) {
    return `a quoted field opens here, and text follows its closing quote; double the quotes inside it, or ${orPlain}`;
  }
  if (stop === K.STOP_BACKSLASH) {
    return `a quoted field opens here that reads well only if a backslash escapes a quote; use ${remedies.escape}`;
  }
  if (stop === K.STOP_MERGED_ROWS) {
    const problem = "a quote opens here and closes on a later line, but each of these lines is a full row by itself";
    return `${problem}; ${orPlain}; if the lines are one field, use ${remedies.keepQuotes}`;
  }
  if (stop === K.STOP_TOO_WIDE) {
    return `a row has over ${withCommas(K.MAX_COLUMNS)} columns; check the line ends, and ${remedies.delimiter}`;
  }
  if (!inQuotes) return tooLongFault(limit);
  return `a quote opens here and does not close within ${formatSize(limit.bytes)}; close it, raise ${limit.option}, or ${orPlain}`;
}

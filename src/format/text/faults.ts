// Error messages for malformed rows.

import { formatSize } from "../../errors/sizes.ts";
import { plural, withCommas } from "../../errors/wording.ts";
import { MAX_COLUMNS, STOP_TEXT_AFTER_QUOTE, STOP_TOO_WIDE, STOP_UNCLOSED_QUOTE } from "../../kernel/layout.ts";
import type { RecordLimit } from "../read-buffers.ts";
import type { TextLayout } from "./text-layout.ts";

export function describeRagged(fields: number, { columns, names }: TextLayout): string {
  return `${plural(fields, "field")} where the ${names ? "header" : "first row"} has ${withCommas(columns)}`;
}

/** `nearTop` means that the line which set the number of columns may be a line above the real header. */
export function raggedFault(fields: number, layout: TextLayout, nearTop: boolean): string {
  const { columns, remedies } = layout;
  const advice = [fields < columns ? remedies.shortRow : remedies.longRow];
  if (fields > columns && nearTop) advice.push(`if there are lines above the header, use ${remedies.skip}`);
  if (columns === 1) advice.push(`if the file has one column, name an unused delimiter with ${remedies.delimiter}`);
  return `${describeRagged(fields, layout)}; ${advice.join("; ")}`;
}

export function tooLongFault(limit: RecordLimit): string {
  return `a record is longer than ${formatSize(limit.bytes)}; if it really is, raise ${limit.option}`;
}

/** Describes the error that stopped the scanner. `inQuotes` means that it stopped inside a quoted field. */
export function scanFault(stop: number, inQuotes: boolean, { remedies }: TextLayout, limit: RecordLimit): string {
  const orPlain = `if quotes are plain text in this file, use ${remedies.quotes}`;
  if (stop === STOP_UNCLOSED_QUOTE) return `a quote opens here and never closes; close it, or ${orPlain}`;
  if (stop === STOP_TEXT_AFTER_QUOTE) {
    return `a quoted field opens here, and text follows its closing quote; double the quotes inside it, or ${orPlain}`;
  }
  if (stop === STOP_TOO_WIDE) {
    return `a row has over ${withCommas(MAX_COLUMNS)} columns; check the line ends, and ${remedies.delimiter}`;
  }
  if (!inQuotes) return tooLongFault(limit);
  return `a quote opens here and does not close within ${formatSize(limit.bytes)}; close it, raise ${limit.option}, or ${orPlain}`;
}

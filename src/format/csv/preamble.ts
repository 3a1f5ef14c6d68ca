// Distinguishes a file's header or first row from a preamble: lines above it, such as the title of a report.

import { DataError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import { ColumnFinder } from "../columns.ts";
import { lineAt } from "../text/line-counter.ts";
import type { TextLayout } from "../text/text-layout.ts";

export const MAX_PREAMBLE_LINES = 20;
/** Also matches a date or a time. */
const NUMBER = /^\s*[-+]?\d[\d\s.,:/-]*$/;
const NO_VALUE = /^(na|nan|nil|null|none|undefined|unknown)$/i;

export interface SampleRow {
  width: number;
  start: number;
  end: number;
  /** Rows and blank lines before it. */
  linesAbove: number;
  /** Empty for rows that are too far down to be the header. */
  fields: string[];
}

function filled(row: SampleRow): number {
  return row.fields.filter((field) => field.trim()).length;
}

/** The index of the first row that has all the names and more filled cells than every row above it, or -1. */
export function findHeader(rows: SampleRow[], named: readonly string[]): number {
  if (named.length === 0) return -1;
  const fits = (row: SampleRow, at: number): boolean => {
    const finder = new ColumnFinder("", row.fields);
    const holdsNames = named.every((name) => finder.matches(name).length > 0);
    return holdsNames && rows.slice(0, at).every((title) => filled(title) < filled(row));
  };
  const top = rows.slice(0, MAX_PREAMBLE_LINES + 1);
  const first = top.findIndex(fits);
  // A one-word title may be the key's name; the header is then a wider line below it.
  const wider =
    first >= 0 && filled(top[first]) === 1
      ? top.findIndex((row, at) => at > first && filled(row) > 1 && fits(row, at))
      : -1;
  return Math.max(first, wider);
}

/** Whether only the first cell is filled, with words rather than a code such as `AB12` or a marker such as `null`. */
function mayBeTitle(row: SampleRow): boolean {
  const text = row.fields[0].trim();
  const isCode = /\d/.test(text) && !/\s/.test(text);
  return filled(row) === 1 && /\p{L}{2}/u.test(text) && !isCode && !NO_VALUE.test(text);
}

/** Whether the file starts with title-like lines that differ clearly from the rows below. */
function startsWithPreamble(sample: SampleRow[], hasHeader: boolean, padRows: boolean): boolean {
  const rows = sample.slice(0, MAX_PREAMBLE_LINES + 1).filter(filled);
  const count = rows.findIndex((row) => !mayBeTitle(row));
  const below = rows.slice(count);
  if (count < 1 || below.length < 2) return false;
  const hasGap = (part: SampleRow[]): boolean => part.some((row, at) => row.linesAbove > part[0].linesAbove + at);
  const areFuller = below.every((row) => filled(row) > 1);
  const areNumbers = below.every((row) => NUMBER.test(row.fields[0]));
  const areApart = hasGap(rows.slice(0, count + 1)) && !hasGap(below);
  // Above a list of numbers, the last line of words is the header.
  if (hasHeader) return areFuller || (count > 1 && areNumbers && areApart);
  const areWider = !padRows && below.every((row) => row.width > rows[0].width);
  // A valid row may lack one field, or many with `padRows`. Any one sign also occurs in valid files, so require two.
  const lacksMany =
    !padRows && areFuller && (/\s/.test(rows[0].fields[0].trim()) || below.every((row) => filled(row) > 2));
  return [lacksMany, areNumbers, areApart, areWider].filter(Boolean).length > 1;
}

/** Throws if the first line looks like a title. Used when no known column names identify the header. */
export async function assertNoPreamble(
  file: OpenFile,
  rows: SampleRow[],
  layout: TextLayout,
  hasHeader: boolean,
): Promise<void> {
  const [first, second] = rows;
  const text = first.fields[0];
  // A header names every column, so a single filled cell above a fuller row is enough evidence.
  const isBareHeader = hasHeader && second && text.trim() && filled(first) === 1 && filled(second) > 1;
  if (!isBareHeader && !(text.trim() && startsWithPreamble(rows, hasHeader, !!layout.padRows))) return;
  const [role, place] = hasHeader ? ["a header", "the header"] : ["a row", "the first row"];
  const problem = `${quote(text)} looks like a title, not ${role}; give the number of lines above ${place}`;
  throw new DataError(
    file.name,
    await lineAt(file, first.start),
    `${problem} with ${layout.remedies.skip} (0 if there are none)`,
  );
}

// The rules of docs/reading.md for a file's delimiter, its header and the lines above that.
// Where the top of a file can be read in two ways, a rule returns both or says so, and csv-layout.ts refuses the file.

import { trimSpaces } from "../../kernel/unicode.ts";
import { ColumnFinder } from "../columns.ts";
import { delimiterOf } from "../text/text-layout.ts";
import { MAX_TITLE_LINES, type Sample, type SampleRow } from "./sample.ts";

/** Also matches a date or a time. */
const NUMBER = /^\s*[-+]?\d[\d\s.,:/-]*$/;
const NO_VALUE = /^(na|nan|nil|null|none|undefined|unknown)$/i;

function filled(row: SampleRow): number {
  return row.fields.filter(trimSpaces).length;
}

function hasNumber(row: SampleRow): boolean {
  return row.fields.some((field) => NUMBER.test(field));
}

function startsWithHash(row: SampleRow): boolean {
  return !!row.fields[0]?.startsWith("#");
}

function hasBlankBetween(above: SampleRow | undefined, row: SampleRow | undefined): boolean {
  return !!above && !!row && row.linesAbove > above.linesAbove + 1;
}

/** The rows from the first that does not start with `#`, or the last row if all do. */
function belowHashLines(rows: SampleRow[]): SampleRow[] {
  return rows.slice(rows.findIndex((row) => !startsWithHash(row)));
}

// The delimiter

/** The commonest width of some rows, and the share of them that have it. */
function usualWidth(rows: SampleRow[]): { width: number; share: number } {
  const groups = [...Map.groupBy(rows, ({ width }) => width)];
  const [[width, { length }] = [0, []]] = groups.sort(([a, as], [b, bs]) => bs.length - as.length || b - a);
  return { width, share: width > 1 ? length / rows.length : 0 };
}

/**
 * The delimiter is the one that shows the known names in a header, or else the one whose rows agree best in width.
 * Returns several samples if each makes a perfect table.
 */
export function delimitersThatFit(samples: Sample[], headers: (SampleRow | undefined)[], rowNames?: boolean): Sample[] {
  const tables = samples.map((sample, at) => {
    const header = headers[at];
    const rows = header ? sample.rows.slice(sample.rows.indexOf(header)) : belowHashLines(sample.rows);
    return { sample, header, rows, ...usualWidth(rows) };
  });
  const named = tables.filter(({ header }) => header);
  let fitting = named.filter(({ rows }) => rows[0].width > 1);
  if (named.length > 0 && fitting.length === 0) {
    // A header of one name shows no delimiter, but row names below it do.
    const withRowNames = named.find(({ sample, rows: [, ...rows] }) => {
      const isLikely = rowNames || delimiterOf(sample.layout) === "\t" || rows[0]?.text.startsWith('"');
      return isLikely && rows.length > 0 && rows.every(({ width }) => width === 2);
    });
    return [(withRowNames ?? named[0]).sample];
  }
  if (fitting.length === 0) fitting = tables.filter(({ rows, width }) => width > 1 || rows[0]?.width > 1);
  const best = Math.max(...fitting.map(({ share }) => share));
  fitting = fitting.filter(({ share }) => share === best);
  if (fitting.some(({ sample }) => !sample.parseError)) fitting = fitting.filter(({ sample }) => !sample.parseError);
  return fitting.length === 0 ? [samples[0]] : fitting.slice(0, best === 1 ? undefined : 1).map(({ sample }) => sample);
}

// The header

function holdsNames(row: SampleRow, names: readonly string[]): boolean {
  const finder = new ColumnFinder("", row.fields);
  return names.length > 0 && names.every((name) => finder.matches(name).length > 0);
}

function holdsExactNames(row: SampleRow, names: readonly string[]): boolean {
  return new Set(names.map(trimSpaces)).isSubsetOf(new Set(row.fields.map(trimSpaces)));
}

/** A `#` line is a comment unless it could name the columns of the first row, as `#CHROM POS` does. */
function roleOfHashLine(row: SampleRow, first: SampleRow): "comment" | "header" | "either" {
  if (row.width !== first.width) return "comment";
  // Years may name columns, as in `#id,2024,2025`.
  if (hasNumber(row)) return hasNumber(first) ? "either" : "comment";
  const isProse = /^##|\s/.test(row.fields[0]);
  if (isProse === hasNumber(first)) return "either";
  return isProse ? "comment" : "header";
}

/** Whether every line above a row is a title: it has fewer filled cells, or another width than the table's. */
function hasOnlyTitlesAbove(rows: SampleRow[], at: number): boolean {
  const [row, next = row] = rows.slice(at);
  return rows
    .slice(0, at)
    .every((title) => filled(title) < filled(row) || (title.width !== row.width && row.width === next.width));
}

/** Whether a row starts a table although lines above it are as full: a blank line or their numbers set them apart. */
function startsTable(rows: SampleRow[], at: number): boolean {
  const row = rows[at];
  if (hasBlankBetween(rows[at - 1], row) && !hasBlankBetween(row, rows[at + 1])) return true;
  return !hasNumber(row) && rows.slice(0, at).every((title) => hasNumber(title) || filled(title) < filled(row));
}

/** Whether a line that holds the names may be data: it has a number, or has them in the key columns of a line above. */
function mayBeRowUnder(header: SampleRow, row: SampleRow, names: readonly string[]): boolean {
  if (hasNumber(row)) return true;
  if (header.width !== row.width || !header.fields.slice(1).some(trimSpaces)) return false;
  const [above, below] = [header, row].map(({ fields }) => new ColumnFinder("", fields));
  return names.every((name) => above.matches(name)[0] === below.matches(name)[0]);
}

/** The header is the line near the top that holds the known names. Returns two lines if either could be it. */
export function linesWithNames(sample: SampleRow[], names: readonly string[]): SampleRow[] {
  const [first] = belowHashLines(sample);
  const holds = (row: SampleRow): boolean => holdsNames(row, names);
  const rows = sample.filter((row) => !startsWithHash(row) || (holds(row) && roleOfHashLine(row, first) === "header"));
  const top = rows.slice(0, MAX_TITLE_LINES + 1);
  const highest = top.findIndex(holds);
  let lines = top.filter((row, at) => {
    if (at === highest) return hasOnlyTitlesAbove(rows, at) || startsTable(rows, at);
    if (highest < 0 || at < highest || !hasOnlyTitlesAbove(rows, at)) return false;
    // A last line that is no fuller is a footer or a bad row.
    return (filled(row) > filled(top[highest]) || at + 1 < rows.length) && holds(row);
  });
  // A `#` line is the header only if no other line is.
  if (lines.length === 0)
    return sample.filter((row) => startsWithHash(row) && row.width === first.width && holds(row)).slice(-1);
  // A title of one word may be a key's name. With numbers below it, it may also be the header of a list.
  if (lines.length > 1 && lines[0].width === 1 && !top.slice(0, top.indexOf(lines[1]) + 1).some(hasNumber))
    lines = lines.slice(1);
  // An exact name beats one in another letter case, unless it is in what looks like a row below that one.
  const exact = lines.filter((row) => holdsExactNames(row, names));
  return exact.length === 0 || (exact[0] !== lines[0] && mayBeRowUnder(lines[0], exact[0], names)) ? lines : exact;
}

/** If no names show the header, it is the first line below the comments. Returns two lines if either could be it. */
export function linesBelowComments(rows: SampleRow[]): SampleRow[] {
  const [first] = belowHashLines(rows);
  const [line, other] = rows.slice(0, rows.indexOf(first)).filter((row) => roleOfHashLine(row, first) !== "comment");
  if (!line) return [first];
  return !other && roleOfHashLine(line, first) === "header" ? [line] : [line, other ?? first];
}

/** Once `skip` is given, the header is the next line. Only `#` lines that lack the known names are still passed over. */
export function lineAfterSkip(rows: SampleRow[], names: readonly string[]): SampleRow[] {
  return [rows[0], belowHashLines(rows)[0]].filter((row) => row && holdsNames(row, names)).slice(0, 1);
}

/**
 * The columns under a header. A delimiter that ends every row but not the header, or the header but no row, adds none.
 * Returns undefined if the header is one field short, as R writes it, and `rowNames` does not say so.
 */
export function columnsUnder(
  header: SampleRow,
  { rows: sample, layout }: Sample,
  { rowNames, padRows }: { rowNames?: boolean; padRows?: boolean },
): { names: string[]; hasTrailingDelimiter?: boolean } | undefined {
  const names = header.fields;
  const rows = sample
    .slice(sample.indexOf(header) + 1)
    .filter(({ text }) => trimSpaces(text) !== trimSpaces(header.text));
  const endsWithDelimiter = (row: SampleRow): boolean => row.text.endsWith(delimiterOf(layout));
  if (rowNames && (padRows || rows[0]?.width !== header.width)) return { names: ["", ...names] };
  if (rows.length === 0 || rows.some(({ width }) => width === header.width)) return { names };
  if (rows[0].width === header.width - 1 && endsWithDelimiter(header) && !padRows) return { names: names.slice(0, -1) };
  const wider = rows.filter(({ width }) => width === header.width + 1);
  if (wider[0] === rows[0] && wider.every(endsWithDelimiter)) return { names, hasTrailingDelimiter: true };
  return rows.length > 1 && wider.length === rows.length ? undefined : { names };
}

// Titles, where no names show the header

/** Whether only the first cell is filled, with words rather than a code such as `AB12` or a marker such as `null`. */
function mayBeTitle(row: SampleRow): boolean {
  const text = row.fields[0].trim();
  const isCode = /\d/.test(text) && !/\s/.test(text);
  return filled(row) === 1 && /\p{L}{2}/u.test(text) && !isCode && !NO_VALUE.test(text);
}

/** Whether the file starts with title-like lines that differ clearly from the rows below. */
function differsFromRowsBelow(sample: SampleRow[], hasHeader: boolean, padRows: boolean): boolean {
  const rows = sample.slice(0, MAX_TITLE_LINES + 1).filter(filled);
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

/** Whether the first of these rows looks like a title, and not like the header or a row. */
export function startsWithTitle(rows: SampleRow[], hasHeader: boolean, padRows: boolean): boolean {
  const [first, second] = rows;
  if (!first.fields[0].trim()) return false;
  // A header names every column, so a single filled cell above a fuller row is enough evidence.
  const isBareHeader = hasHeader && second && filled(first) === 1 && filled(second) > 1;
  return isBareHeader || differsFromRowsBelow(rows, hasHeader, padRows);
}

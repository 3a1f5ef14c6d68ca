// Makes a CSV file's layout from the user's options and the rules in table-rules.ts, or refuses the file.

import { DataError, UsageError } from "../../errors/errors.ts";
import { parseCount } from "../../errors/sizes.ts";
import { plural, quote } from "../../errors/wording.ts";
import { readSome } from "../../fs/file-ref.ts";
import { COMMA, LF } from "../../kernel/layout.ts";
import { trimSpaces } from "../../kernel/unicode.ts";
import { ColumnFinder } from "../columns.ts";
import type { ReadOptions } from "../file-format.ts";
import { findFooter } from "../text/lines-before.ts";
import { delimiterOf, type HeaderLine, type TextLayout } from "../text/text-layout.ts";
import type { TextReader } from "../text/text-reader.ts";
import { sheetAdvice } from "../xlsx/sheet-advice.ts";
import { checkComment, ESCAPES, isOneAsciiCharacter, parseDelimiter } from "./csv-options.ts";
import { findHashLines, readSample, SAMPLE_BYTES, type Sample, type SampleRow, skipLines } from "./sample.ts";
import * as rules from "./table-rules.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** Without key columns, a second table is recognised by half of this many names. */
const COMPARED_NAMES = 16;
/** How a workbook's sheet is written, whatever the options say of the other files. */
const SHEET_DIALECT = { delimiter: ",", quotes: true, escape: "none", rowNames: false } as const;

export interface CsvOptions extends Omit<ReadOptions, "encoding" | "remedies" | "header"> {
  /** "if-named" takes a line for the header only if it holds all of `named`. */
  header: boolean | "if-named";
  /** Names that the header is known to contain. They identify the header line and the delimiter. */
  named: readonly string[];
}

/** The part of a layout that the options alone decide. */
async function givenLayout({ file }: TextReader, text: TextLayout, options: CsvOptions): Promise<TextLayout> {
  const { quotes = true, escape: escaping, comment, skipFooter = 0 } = options;
  checkComment(comment, text.remedies.comment);
  if (escaping !== undefined && !ESCAPES.includes(escaping))
    throw new UsageError(`\`escape\` takes one of ${ESCAPES.join(", ")}, not ${quote(String(escaping))}`);
  const footerLines = parseCount(skipFooter, "`skipFooter`", 0);
  const escapes = escaping === "backslash";
  return {
    ...text,
    format: file.ref.otherSheets ? "xlsx" : "csv",
    quotes,
    escapes,
    comment,
    hasAmbiguousBreaks: quotes || escapes,
    doubtsQuotes: options.quotes === undefined,
    doubtsBackslashes: escaping === undefined,
    footer: footerLines > 0 ? await findFooter(file, text.start, footerLines) : undefined,
  };
}

function withDelimiter(layout: TextLayout, delimiter: string): TextLayout {
  const { encoding, escapes, comment, remedies } = layout;
  const isWritable = Buffer.from(delimiter, encoding).toString(encoding) === delimiter;
  if (!isWritable || (escapes && delimiter.includes("\\")) || delimiter === comment) {
    const other = isWritable ? "the escape or comment character" : `text in ${encoding}`;
    throw new UsageError(`the delimiter ${quote(delimiter)} clashes with ${other}; check ${remedies.delimiter}`);
  }
  if (isOneAsciiCharacter(delimiter)) return { ...layout, delimiter: delimiter.charCodeAt(0) };
  return { ...layout, delimiter: COMMA, longDelimiter: delimiter };
}

/** Samples the file with each delimiter that it may have. */
async function readSamples(reader: TextReader, base: TextLayout, options: CsvOptions): Promise<Sample[]> {
  const { file } = reader;
  const sep = await skipLines(reader, base, options.skip ?? 0);
  const given = options.delimiter ?? sep;
  const hashLines = options.header === false || base.comment === "#" ? undefined : await findHashLines(reader, base);
  if (given !== undefined) {
    return [await readSample(reader, withDelimiter(base, parseDelimiter(given, base.remedies.delimiter)), hashLines)];
  }
  // In a small file, sniffing is much of the work, and a delimiter that is nowhere in it need not be tried.
  const whole = file.size <= SAMPLE_BYTES ? await readSome(file, 0, file.size) : undefined;
  const present = DELIMITERS.filter((one, at) => at === 0 || !whole || whole.includes(one));
  const samples: Sample[] = [];
  for (const one of present)
    samples.push(await readSample(reader, { ...base, delimiter: one.charCodeAt(0) }, hashLines));
  return samples;
}

function headerLine({ text }: SampleRow, names: string[], keys: readonly string[] = []): HeaderLine {
  const finder = new ColumnFinder("", names);
  const atKeys = keys.map((key) => names[finder.matches(key)[0] ?? Number(key) - 1] ?? key);
  const keyNames = (keys.length > 0 ? atKeys : names.slice(0, COMPARED_NAMES)).map(trimSpaces).filter(Boolean);
  return { text, keyNames, namesNeeded: keys.length > 0 ? keyNames.length : Math.ceil(keyNames.length / 2) };
}

async function twoHeadersError(reader: TextReader, [first, second]: SampleRow[]): Promise<DataError> {
  const [above, below] = [await reader.lineAt(first.start), await reader.lineAt(second.start)];
  const problem = `the header could be line ${above}, ${quote(first.text)}, or line ${below}, ${quote(second.text)}`;
  const remedy = `give the number of lines above it, ${above - 1} or ${below - 1}, with ${reader.layout.remedies.skip}`;
  return new DataError(reader.file.name, below, `${problem}; ${remedy}`);
}

async function titleError(reader: TextReader, [first, second]: SampleRow[], hasHeader: boolean): Promise<DataError> {
  const { skip, comment, rowNames } = reader.layout.remedies;
  const [text] = first.fields;
  const [role, place] = hasHeader ? ["a header", "the header"] : ["a row", "the first row"];
  let problem = `${quote(text)} looks like a title, not ${role}; give the number of lines above ${place} with ${skip} (0 if there are none)`;
  if (text.startsWith("#")) problem += `; if it is a comment, use ${comment}`;
  if (hasHeader && second.width === first.width + 1) problem += `; if the rows start with row names, use ${rowNames}`;
  problem += sheetAdvice(reader.file.ref, reader.layout.remedies);
  return new DataError(reader.file.name, await reader.lineAt(first.start), problem);
}

/** Reads a header of several lines as a row, which throws if stray quotes may have merged rows into it. */
async function assertNotMerged(
  reader: TextReader,
  layout: TextLayout,
  { start, text, width }: SampleRow,
): Promise<void> {
  if (!/[\r\n]/.test(text)) return;
  reader.seek(start, start + 1, { ...layout, columns: width });
  while (await reader.next());
}

/** The header of a file in which no line holds the known names, or undefined if the file has none. */
async function unnamedHeader(
  reader: TextReader,
  rows: SampleRow[],
  options: CsvOptions,
): Promise<SampleRow | undefined> {
  const hasHeader = options.header === true;
  if (options.skip !== undefined) return hasHeader ? rows[0] : undefined;
  const lines = hasHeader ? rules.linesBelowComments(rows) : [rows[0]];
  // With known names, the error for the one that is missing says more.
  if (lines.length > 1 && options.named.length === 0) throw await twoHeadersError(reader, lines);
  const table = rows.slice(rows.indexOf(lines[0]));
  if (!options.rowNames && rules.startsWithTitle(table, hasHeader, !!options.padRows))
    throw await titleError(reader, table, hasHeader);
  return hasHeader ? table[0] : undefined;
}

/** The layout of a CSV file, given its layout as plain text. */
export async function csvLayout(reader: TextReader, text: TextLayout, given: CsvOptions): Promise<TextLayout> {
  const { file } = reader;
  const options = file.ref.otherSheets ? { ...given, ...SHEET_DIALECT } : given;
  const { remedies } = text;
  const samples = await readSamples(reader, await givenLayout(reader, text, options), options);
  const named = options.header === false ? [] : options.named;
  const findLines = options.skip === undefined ? rules.linesWithNames : rules.lineAfterSkip;
  const linesOfSamples = samples.map(({ rows }) => (named.length > 0 ? findLines(rows, named) : []));
  const fitting = rules.delimitersThatFit(
    samples,
    linesOfSamples.map((lines) => lines.at(-1)),
    options.rowNames,
  );
  if (fitting.length > 1) {
    const both = fitting.map(({ layout }) => quote(delimiterOf(layout))).join(" and ");
    throw new UsageError(
      `${file.name}: ${both} each fit as the delimiter; name the right one with ${remedies.delimiter}`,
    );
  }
  const [sample] = fitting;
  const { rows, skippedLines, parseError } = sample;
  const lines = linesOfSamples[samples.indexOf(sample)];
  const layout = { ...sample.layout, padRows: options.padRows ?? false };
  if (lines.length > 1) throw await twoHeadersError(reader, lines);

  // Throw if the error may hide the header. Later errors are left to the tasks, which report the first in the file.
  const hidesHeader = options.header === true && (named.length > 0 || rows.every(({ text }) => text.startsWith("#")));
  if (parseError && lines.length === 0 && (rows.length === 0 || hidesHeader)) throw parseError;
  if (rows.length === 0) {
    const lack = layout.footer?.lines ? "has no header above the footer" : "is empty, without even a header";
    const asJson = remedies.json && file.size === 0 ? `; for JSON Lines, use ${remedies.json}` : "";
    const remedy = `; if that is expected, use ${remedies.noHeader}${asJson}${sheetAdvice(file.ref, remedies)}`;
    const emptyFault = options.header === true ? lack + remedy : undefined;
    return { ...layout, columns: 0, start: file.size, skippedLines, emptyFault };
  }
  const header = lines[0] ?? (await unnamedHeader(reader, rows, options));
  if (!header) return { ...layout, columns: rows[0].width };

  await assertNotMerged(reader, layout, header);
  const columns = rules.columnsUnder(header, sample, options);
  if (!columns) {
    const problem = `the header has ${plural(header.width, "field")} and the rows have one more`;
    const remedy = `if their first field is a row name, as R writes it, use ${remedies.rowNames}; if this line is a title, use ${remedies.skip}`;
    throw new DataError(file.name, await reader.lineAt(header.start), `${problem}; ${remedy}`);
  }
  return {
    ...layout,
    ...columns,
    columns: columns.names.length,
    header: headerLine(header, columns.names, options.knownColumns),
    start: header.end,
    skippedLines: header.linesAbove,
    // A header that ends with CR may be the first half of another file's CRLF.
    isReusable: !layout.footer && (await readSome(file, header.end - 1, 1))[0] === LF,
  };
}

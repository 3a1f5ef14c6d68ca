// Finds a CSV file's delimiter, its header and where its rows start.

import { DataError, UsageError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import { type OpenFile, readSome } from "../../fs/file-ref.ts";
import { LF } from "../../kernel/layout.ts";
import type { ReadOptions } from "../file-format.ts";
import type { TextLayout } from "../text/text-layout.ts";
import type { TextReader } from "../text/text-reader.ts";
import { assertNoPreamble, findHeader, MAX_PREAMBLE_LINES, type SampleRow } from "./preamble.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const DELIMITER_NAMES: Record<string, string> = { tab: "\t", "\\t": "\t", comma: ",", semicolon: ";", space: " " };
const SAMPLE_ROWS = 60;
const SAMPLE_BYTES = 256 * KB;
/** Excel's way to name the delimiter. Saved again, the line gains quotes or trailing delimiters. */
const SEP_LINE = /^"?sep=(.)"?[,;\t|]*$/i;

export interface CsvOptions extends Pick<ReadOptions, "delimiter" | "skip" | "quotes" | "padRows"> {
  /** "if-named" takes a line for the header only if it holds all of `named`. */
  header: boolean | "if-named";
  /** Names that the header is known to contain. They identify the header line and the delimiter. */
  named: readonly string[];
}

/** The first rows of the file, parsed with one candidate delimiter. */
interface Sample {
  delimiter: string;
  rows: SampleRow[];
  /** The header's index in `rows`, or -1. */
  header: number;
  /** The commonest width, and the share of rows from the header on that have it. */
  width: number;
  agreement: number;
  skippedLines: number;
  parseError?: unknown;
}

/** The byte that a user's spelling of a delimiter stands for. */
export function parseDelimiter(text: string, option: string): number {
  const char = Object.hasOwn(DELIMITER_NAMES, text) ? DELIMITER_NAMES[text] : text;
  if (char.length === 1 && char < "\x80" && !'"\r\n'.includes(char)) return char.charCodeAt(0);
  throw new UsageError(`${option} takes one ASCII character other than a quote, or "tab", not ${quote(text)}`);
}

async function read(
  reader: TextReader,
  base: TextLayout,
  delimiter: string,
  named: readonly string[],
): Promise<Sample> {
  // With no columns expected, every row is ragged and so arrives alone, whatever its width.
  reader.seek(base.start, reader.file.size, { ...base, delimiter: delimiter.charCodeAt(0), columns: 0 });
  const rows: SampleRow[] = [];
  let parseError: unknown;
  try {
    while (
      rows.length < SAMPLE_ROWS &&
      (rows.at(-1)?.end ?? 0) - (rows[0]?.end ?? 0) < SAMPLE_BYTES &&
      (await reader.next(true))
    ) {
      const { raggedFields: width, batchStart: start, position: end, skippedLines } = reader;
      const fields = width && rows.length <= MAX_PREAMBLE_LINES ? reader.copyBatch().fields(0) : [];
      if (width) rows.push({ width, start, end, linesAbove: rows.length + skippedLines, fields });
    }
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    parseError = error;
  }
  const header = findHeader(rows, named);
  const widths = rows.slice(Math.max(0, header)).map((row) => row.width);
  const counts = new Map<number, number>();
  for (const width of widths) counts.set(width, (counts.get(width) ?? 0) + 1);
  const share = (width: number): number => (counts.get(width) ?? 0) / widths.length;
  const width = [...counts.keys()].reduce(
    (best, next) => (share(next) > share(best) || (share(next) === share(best) && next > best) ? next : best),
    0,
  );
  return { delimiter, rows, header, width, agreement: share(width), skippedLines: reader.skippedLines, parseError };
}

/** Picks the sample whose header has the known names, or else the one whose rows agree best in width. */
function choose(samples: Sample[], file: OpenFile, base: TextLayout): Sample {
  const named = samples.filter(({ header }) => header >= 0);
  const namedTables = named.filter(({ rows, header }) => rows[header].width > 1);
  if (named.length > 0 && namedTables.length === 0) return named[0];
  const tables =
    namedTables.length > 0 ? namedTables : samples.filter(({ rows, width }) => width > 1 || rows[0]?.width > 1);
  const best = Math.max(...tables.map((table) => (table.width > 1 ? table.agreement : 0)));
  let fitting = tables.filter((table) => (table.width > 1 ? table.agreement : 0) === best);
  if (fitting.some(({ parseError }) => !parseError)) fitting = fitting.filter(({ parseError }) => !parseError);
  if (fitting.length > 1 && best === 1) {
    const both = fitting.map(({ delimiter }) => quote(delimiter)).join(" and ");
    throw new UsageError(
      `${file.name}: ${both} each fit as the delimiter; name the right one with ${base.remedies.delimiter}`,
    );
  }
  return fitting[0] ?? samples[0];
}

/** Skips `skip` lines and a `sep=` line, and returns the delimiter that the latter names. */
async function skipPreamble(reader: TextReader, layout: TextLayout, skip: number): Promise<string | undefined> {
  // Read as Latin-1, so that skipped lines need not be valid UTF-8.
  const lines: TextLayout = { ...layout, encoding: "latin1" };
  let named: string | undefined;
  for (let line = 0; line <= skip && layout.start < reader.file.size; line++) {
    reader.seek(layout.start, layout.start + 1, lines);
    while ((await reader.next()) && reader.rows === 0);
    const sep = SEP_LINE.exec(reader.copyBatch().field(0, 0))?.[1];
    named ??= sep;
    if (line === skip && !sep) break;
    layout.start = reader.position;
    layout.skippedLines++;
  }
  return named;
}

/** The layout of a CSV file, given its layout as plain text. */
export async function csvLayout(reader: TextReader, text: TextLayout, options: CsvOptions): Promise<TextLayout> {
  const { file } = reader;
  const base = { ...text, format: "csv" };
  const sep = await skipPreamble(reader, base, options.skip ?? 0);
  base.quotes = base.hasAmbiguousBreaks = options.quotes ?? true;
  const given = options.delimiter ?? sep;
  const candidates =
    given === undefined ? DELIMITERS : [String.fromCharCode(parseDelimiter(given, base.remedies.delimiter))];
  const named = options.header === false ? [] : options.named;
  const samples: Sample[] = [];
  // In a small file, sniffing is much of the work, and a delimiter that is nowhere in it need not be tried.
  const whole = file.size <= SAMPLE_BYTES ? await readSome(file, 0, file.size) : undefined;
  const present = candidates.filter((candidate, at) => at === 0 || !whole || whole.includes(candidate));
  for (const candidate of present) samples.push(await read(reader, base, candidate, named));
  const { delimiter, rows, header, skippedLines, parseError } = choose(samples, file, base);
  const layout = { ...base, delimiter: delimiter.charCodeAt(0), padRows: options.padRows ?? false };

  // Throw if the error may hide the header. Later errors are left to the tasks, which report the first in the file.
  if (parseError && (rows.length === 0 || (header < 0 && named.length > 0 && options.header === true)))
    throw parseError;
  if (rows.length === 0) {
    if (options.header !== true) return { ...layout, columns: 0, start: file.size, skippedLines };
    throw new DataError(
      file.name,
      undefined,
      `is empty, without even a header; if that is expected, use ${base.remedies.noHeader}`,
    );
  }
  if (header < 0 && options.skip === undefined) await assertNoPreamble(file, rows, layout, options.header === true);
  if (header < 0 && options.header !== true) return { ...layout, columns: rows[0].width };
  const { fields, end, linesAbove } = rows[Math.max(0, header)];
  // A header that ends with CR may be the first half of another file's CRLF.
  const isReusable = (await readSome(file, end - 1, 1))[0] === LF;
  return { ...layout, columns: fields.length, names: fields, start: end, skippedLines: linesAbove, isReusable };
}

// Reads the top of a CSV file, for the rules in table-rules.ts to judge.

import { DataError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { linesOf, type TextLayout } from "../text/text-layout.ts";
import type { TextReader } from "../text/text-reader.ts";

export const SAMPLE_BYTES = 256 * KB;
const SAMPLE_ROWS = 60;
/** Up to this many `#` lines below a title do not count as rows of the sample. */
const MOST_HASH_ROWS = 500;
/** Beside those that start with `#`, a header has at most this many lines above it. */
export const MAX_TITLE_LINES = 20;
/** Excel's way to name the delimiter. Saved again, the line gains quotes or trailing delimiters. */
const SEP_LINE = /^"?sep=(.)"?[,;\t|]*$/i;

export interface SampleRow {
  width: number;
  start: number;
  end: number;
  /** The lines before it, where a row of several lines counts once. */
  linesAbove: number;
  /** As in the file, without the line end. */
  text: string;
  /** Empty for rows that are too far down to be the header. */
  fields: string[];
}

/** The first rows of a file, parsed with one candidate delimiter. */
export interface Sample {
  layout: TextLayout;
  /** Of the `#` lines at the very top, only the first and the last are here. */
  rows: SampleRow[];
  /** The lines that were skipped, which are all of them if there are no rows. */
  skippedLines: number;
  parseError?: unknown;
}

/** The start of a line, and the number of lines above it. */
type Place = Pick<TextLayout, "start" | "skippedLines">;

/** The `#` lines at the top of a file. */
export interface HashLines {
  firstAndLast: Place[];
  after: Place;
}

/** Skips `skip` lines and a `sep=` line, and returns the delimiter that the latter names. */
export async function skipLines(reader: TextReader, layout: TextLayout, skip: number): Promise<string | undefined> {
  const lines = linesOf(layout);
  let named: string | undefined;
  for (let line = 0; line <= skip; line++) {
    reader.seek(layout.start, layout.start + 1, lines);
    while ((await reader.next()) && reader.rows === 0);
    if (reader.rows === 0) break;
    const sep = SEP_LINE.exec(reader.copyBatch().field(0, 0))?.[1];
    named ??= sep;
    if (line === skip && !sep) break;
    layout.start = reader.position;
    layout.skippedLines++;
  }
  return named;
}

/** Finds the `#` lines at the top, which may have blank lines among them. They are not parsed, and may be many. */
export async function findHashLines(reader: TextReader, layout: TextLayout): Promise<HashLines | undefined> {
  const firstAndLast: Place[] = [];
  const lines = linesOf(layout);
  let { start, skippedLines } = layout;
  // Most files have none, so the first range is one line.
  for (let end = start + 1; ; end = reader.file.size) {
    reader.seek(start, end, lines);
    while (await reader.next()) {
      const batch = reader.copyBatch();
      for (let row = 0; row < batch.rows; row++, skippedLines++) {
        const [text, place] = [batch.field(row, 0), { start: batch.offsetOf(row), skippedLines }];
        if (text.startsWith("#")) firstAndLast[Math.min(1, firstAndLast.length)] = place;
        else if (/[^ \t]/.test(text)) return firstAndLast.length > 0 ? { firstAndLast, after: place } : undefined;
      }
    }
    start = reader.position;
    if (end === reader.file.size) break;
  }
  return firstAndLast.length > 0 ? { firstAndLast, after: { start, skippedLines } } : undefined;
}

async function readRows(reader: TextReader, layout: TextLayout, count: number): Promise<Sample> {
  // The footer's lines must not count among those above a row.
  const footer = layout.footer && { ...layout.footer, lines: 0 };
  // With no columns expected, every row is ragged and so arrives alone, whatever its width.
  reader.seek(layout.start, reader.file.size, { ...layout, columns: 0, footer });
  const rows: SampleRow[] = [];
  let parseError: unknown;
  try {
    for (let counted = 0; counted < count && (await reader.next(true)); ) {
      const { raggedFields: width, batchStart: start, position: end, skippedLines } = reader;
      if (!width) continue;
      const text = reader.badRowText();
      const fields = counted <= MAX_TITLE_LINES ? reader.copyBatch().fields(0) : [];
      rows.push({ width, start, end, linesAbove: rows.length + skippedLines, text, fields });
      if (count === 1 || !fields[0]?.startsWith("#") || rows.length > MOST_HASH_ROWS) counted++;
      if (end - rows[0].end >= SAMPLE_BYTES) break;
    }
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    parseError = error;
  }
  return { layout, rows, skippedLines: reader.skippedLines, parseError };
}

export async function readSample(reader: TextReader, layout: TextLayout, hashLines?: HashLines): Promise<Sample> {
  const top: SampleRow[] = [];
  for (const place of hashLines?.firstAndLast ?? [])
    top.push(...(await readRows(reader, { ...layout, ...place }, 1)).rows);
  const sample = await readRows(reader, { ...layout, ...hashLines?.after }, SAMPLE_ROWS);
  return { ...sample, layout, rows: [...top, ...sample.rows] };
}

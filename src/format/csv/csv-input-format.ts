import { checkOptions } from "../../errors/arguments.ts";
import { DataError } from "../../errors/errors.ts";
import { plural, quote } from "../../errors/wording.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import type { LongWritable } from "../../writable/numbers.ts";
import type { NativeEncoding } from "../../writable/short-text.ts";
import { ColumnFinder } from "../columns.ts";
import type { Layout } from "../file-format.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import { InputFormat, type InputOptions, type RecordReader } from "../record-formats.ts";
import { offsetKey } from "../text/text-input-format.ts";
import { JOB_REMEDIES, type TextLayout, textLayout } from "../text/text-layout.ts";
import { TextReader } from "../text/text-reader.ts";
import { csvLayout } from "./csv-layout.ts";
import { CsvHeader, CsvRecord } from "./csv-record.ts";

export interface CsvInputOptions extends InputOptions {
  /** The columns' names. A header that holds them is recognised, in any order; without one they apply as given. */
  columns?: readonly string[];
  /** Whether the first row is a header. Without `columns`, the default is true. */
  header?: boolean;
  /** Any text, such as `::`. By default comma, semicolon, tab or bar, found per file. */
  delimiter?: string;
  /** False makes quotes plain text. True accepts a quoted field whose lines each look like a row. */
  quotes?: boolean;
  /** Whether a backslash escapes quotes, as in MySQL's exports. By default, a field that needs this is an error. */
  escape?: "backslash" | "none";
  /** The number of lines to skip at the top of each file. */
  skip?: number;
  /** The number of lines to skip at the end of each file. */
  skipFooter?: number;
  /** Lines that start with this character are skipped. */
  comment?: string;
  /** The header has no name for the first column, as R writes it. */
  rowNames?: boolean;
  /** Fills short rows with empty fields. */
  padRows?: boolean;
  /** The sheet of an `.xlsx` workbook, by name or position from 1. The default is the first. */
  sheet?: string;
}

async function firstRow(reader: TextReader, layout: TextLayout): Promise<string[]> {
  reader.seek(layout.start, reader.file.size, layout);
  while ((await reader.next()) && reader.rows === 0);
  return reader.copyBatch().fields(0);
}

/** Detects a header with some names wrong. It must not be read as data, since its columns may be in another order. */
function checkHeaderNames(row: string[], columns: readonly string[]): string | undefined {
  const finder = new ColumnFinder("", row);
  const missing = columns.filter((name) => finder.matches(name).length === 0);
  if (missing.length === 0 || 2 * missing.length >= columns.length) return undefined;
  return `this looks like the header, but lacks ${missing.map(quote).join(" and ")}; name the columns as the job does`;
}

/** Describes a first row of the wrong width. Extra empty fields are allowed, since lines may end with a delimiter. */
function checkWidth(row: string[], columns: readonly string[], { padRows, remedies }: TextLayout): string | undefined {
  if (row.length < columns.length ? padRows : !row.slice(columns.length).some(Boolean)) return undefined;
  const remedy = `check the order of the job's arguments; if there are lines above the header, remove them or use ${remedies.skip}`;
  return `${plural(row.length, "field")} where the job expects ${columns.length}: ${quote(columns.join())}; ${remedy}`;
}

const OPTION_TYPES = {
  columns: "object",
  header: "boolean",
  delimiter: "string",
  quotes: "boolean",
  escape: "string",
  skip: "number",
  skipFooter: "number",
  comment: "string",
  rowNames: "boolean",
  padRows: "boolean",
  sheet: "string",
  encoding: "string",
} as const;

/** Every row of a CSV file, keyed by its byte offset. */
export class CsvInputFormat extends InputFormat<LongWritable, CsvRecord> {
  override readonly options: CsvInputOptions;

  constructor(options: CsvInputOptions = {}) {
    super(options);
    checkOptions("CsvInputFormat", options, OPTION_TYPES);
    this.options = options;
  }

  /** @internal */
  async inspect(file: OpenFile, buffers: ReadBuffers, encoding: NativeEncoding): Promise<Layout> {
    const { columns } = this.options;
    const header = this.options.header ?? (columns ? "if-named" : true);
    const reader = new TextReader(file, await textLayout(file, { encoding, remedies: JOB_REMEDIES }), buffers);
    const layout = await csvLayout(reader, reader.layout, { ...this.options, header, named: columns ?? [] });
    if (!columns || layout.names) return layout;
    if (layout.columns === 0) return { ...layout, columns: columns.length, names: [...columns] };
    const first = await firstRow(reader, layout);
    const problem = (header !== false && checkHeaderNames(first, columns)) || checkWidth(first, columns, layout);
    if (problem) throw new DataError(file.name, await reader.lineAt(layout.start), problem);
    const names = [...columns, ...first.slice(columns.length)];
    return { ...layout, columns: names.length, names };
  }

  /** @internal */
  createRecordReader(layout: Layout): RecordReader<LongWritable, CsvRecord> {
    const header = new CsvHeader(layout.names ?? []);
    return { key: offsetKey, value: (batch, row) => new CsvRecord(batch, row, header) };
  }
}

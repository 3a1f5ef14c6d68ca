import { DataError } from "../errors/errors.ts";
import { plural, quote } from "../errors/wording.ts";
import type { Source } from "../fs/source.ts";
import { LongWritable } from "../writable/numbers.ts";
import type { Text } from "../writable/text.ts";
import { ColumnFinder } from "./columns.ts";
import { csvLayout } from "./csv/csv-layout.ts";
import { CsvHeader, CsvRecord } from "./csv/csv-record.ts";
import type { Layout, Remedies } from "./layout.ts";
import type { RowBatch } from "./row-batch.ts";
import { lineAt } from "./text/line-counter.ts";
import type { RowReader } from "./text/text-reader.ts";

export const JOB_REMEDIES: Remedies = {
  encoding: "--encoding ENCODING",
  delimiter: "CsvInputFormat's `delimiter`",
  skip: "CsvInputFormat's `skip`",
  header: "CsvInputFormat's `header: false`",
  quotes: "CsvInputFormat's `quotes: false`",
  shortRow: "mend the row, or fill short ones with CsvInputFormat's `padRows: true`",
  longRow: "put quotes around a field that holds the delimiter",
};

/** Makes a mapper's key and value from a row. */
export interface RecordReader<K, V> {
  key(batch: RowBatch, row: number): K;
  value(batch: RowBatch, row: number): V;
}

export interface InputOptions {
  /** This input's encoding, where it is not the job's. */
  encoding?: string;
}

/** How an input's files are cut into a mapper's keys and values. */
export abstract class InputFormat<K, V> {
  declare protected readonly yields: [K, V];
  readonly options: InputOptions;

  constructor(options: InputOptions = {}) {
    this.options = options;
  }

  /** @internal Refines the file's layout as plain text. */
  async layout(_reader: RowReader, _source: Source, text: Layout): Promise<Layout> {
    return text;
  }

  /** @internal */
  abstract recordReader(layout: Layout): RecordReader<K, V>;
}

function offsetKey(batch: RowBatch, row: number): LongWritable {
  return new LongWritable(batch.offsetOf(row));
}

/** Every line, keyed by its byte offset. */
export class TextInputFormat extends InputFormat<LongWritable, Text> {
  /** @internal */
  recordReader(): RecordReader<LongWritable, Text> {
    return { key: offsetKey, value: (batch, row) => batch.textOf(batch.startOf(row), batch.endOf(row, 0)) };
  }
}

/** Every line, cut at its first tab. It reads what `TextOutputFormat` wrote. */
export class KeyValueTextInputFormat extends InputFormat<Text, Text> {
  override readonly options: InputOptions & { separator?: string };

  constructor(options: InputOptions & { separator?: string } = {}) {
    super(options);
    this.options = options;
  }

  /** @internal */
  recordReader({ encoding }: Layout): RecordReader<Text, Text> {
    const { separator = "\t" } = this.options;
    const bytes = Buffer.from(separator, encoding);
    // No line holds a separator that its encoding lacks, just as none holds a line feed.
    const wanted = bytes.toString(encoding) === separator ? bytes : Buffer.from("\n");
    let cut = 0;
    return {
      key(batch, row) {
        cut = batch.find(wanted, batch.startOf(row), batch.endOf(row, 0));
        return batch.textOf(batch.startOf(row), cut);
      },
      value(batch, row) {
        const end = batch.endOf(row, 0);
        return batch.textOf(Math.min(end, cut + wanted.length), end);
      },
    };
  }
}

export interface CsvInputOptions extends InputOptions {
  /** The columns' names. A header that holds them is recognised, in any order; without one they apply as given. */
  columns?: readonly string[];
  /** Whether the first row is a header. Without `columns`, the default is true. */
  header?: boolean;
  /** By default comma, semicolon, tab or bar, found per file. */
  delimiter?: string;
  /** False makes quotes plain text. */
  quotes?: boolean;
  /** Lines to pass over at the top of each file. */
  skip?: number;
  /** Fills short rows with empty fields. */
  padRows?: boolean;
}

async function firstRow(reader: RowReader, source: Source, layout: Layout): Promise<string[]> {
  reader.open(source, layout, layout.start, source.size);
  while ((await reader.next()) && reader.rows === 0);
  return reader.copyBatch().fields(0);
}

/** A header with a name wrong must not pass for data: its columns may be in another order too. */
function nearHeader(row: string[], columns: readonly string[]): string | undefined {
  const finder = new ColumnFinder("", row);
  const missing = columns.filter((name) => finder.matches(name).length === 0);
  if (missing.length === 0 || 2 * missing.length >= columns.length) return undefined;
  return `this looks like the header, but lacks ${missing.map(quote).join(" and ")}; name the columns as the job does`;
}

/** Why a first row cannot be one of `columns`. Empty fields may follow them, where lines end with a delimiter. */
function misfit(row: string[], columns: readonly string[], { padRows, remedies }: Layout): string | undefined {
  if (row.length < columns.length ? padRows : !row.slice(columns.length).some(Boolean)) return undefined;
  const remedy = `check the order of the job's arguments; if titles come first, remove them or use ${remedies.skip}`;
  return `${plural(row.length, "field")} where the job expects ${columns.length}: ${quote(columns.join())}; ${remedy}`;
}

/** Every row of a CSV file, keyed by its byte offset. */
export class CsvInputFormat extends InputFormat<LongWritable, CsvRecord> {
  override readonly options: CsvInputOptions;

  constructor(options: CsvInputOptions = {}) {
    super(options);
    this.options = options;
  }

  /** @internal */
  override async layout(reader: RowReader, source: Source, text: Layout): Promise<Layout> {
    const { columns, delimiter, skip, quotes = true, padRows = false } = this.options;
    const header = this.options.header ?? (columns ? "if-named" : true);
    const layout = await csvLayout(reader, source, text, {
      delimiter,
      skip,
      quotes,
      padRows,
      header,
      named: columns ?? [],
    });
    if (!columns || layout.names) return layout;
    if (layout.columns === 0) return { ...layout, columns: columns.length, names: [...columns] };
    const first = await firstRow(reader, source, layout);
    const problem = (header !== false && nearHeader(first, columns)) || misfit(first, columns, layout);
    if (problem) throw new DataError(source.name, await lineAt(source, layout.start), problem);
    const names = [...columns, ...first.slice(columns.length)];
    return { ...layout, columns: names.length, names };
  }

  /** @internal */
  recordReader(layout: Layout): RecordReader<LongWritable, CsvRecord> {
    const header = new CsvHeader(layout.names ?? []);
    return { key: offsetKey, value: (batch, row) => new CsvRecord(batch, row, header) };
  }
}

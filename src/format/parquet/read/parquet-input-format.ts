import { checkOptions, wrongArgument } from "../../../errors/arguments.ts";
import type { OpenFile } from "../../../fs/file-ref.ts";
import { LongWritable } from "../../../writable/numbers.ts";
import { ColumnFinder } from "../../columns.ts";
import type { Layout } from "../../file-format.ts";
import type { ReadBuffers } from "../../read-buffers.ts";
import { InputFormat, type InputOptions, type RecordReader } from "../../record-formats.ts";
import type { TaggedBatch } from "../../tagged-batch.ts";
import { type ParquetLayout, rowNumberAt } from "./parquet-layout.ts";
import { type ParquetRow, rowParserOf } from "./typed-values.ts";

export interface ParquetInputOptions {
  /** The columns to read. Others are not even unpacked. By default all. */
  columns?: readonly string[];
}

/** Every row of a Parquet file as an object, keyed by its number in the file from 0. `Row` is not checked. */
export class ParquetInputFormat<Row extends object = ParquetRow> extends InputFormat<LongWritable, Row> {
  override readonly options: ParquetInputOptions & InputOptions;
  /** @internal */
  override readonly fileFormat: string = "parquet";

  constructor(options: ParquetInputOptions = {}) {
    super();
    checkOptions("ParquetInputFormat", options, { columns: "object" });
    const { columns = [] } = options;
    if (!Array.isArray(columns) || columns.some((name) => typeof name !== "string")) {
      throw wrongArgument("ParquetInputFormat's `columns`", "an array of names", columns);
    }
    this.options = options;
  }

  /** @internal */
  async inspect(file: OpenFile, buffers: ReadBuffers): Promise<Layout> {
    const layout = await (await import("./inspect.ts")).inspectParquet(file, buffers);
    // Finding every name also refuses a file that has one twice, where a row would lose a value.
    const names = [...new Set(this.options.columns ?? layout.names)];
    const finder = new ColumnFinder(file.name, layout.names);
    const columns = names.map((name) => finder.find(name));
    if (!this.options.columns) return layout;
    const types = columns.map((column) => layout.types[column]);
    const sources = columns.map((column) => layout.sources[column]);
    const chosen: ParquetLayout = { ...layout, columns: names.length, names, types, sources };
    return chosen;
  }

  /** @internal */
  createRecordReader(layout: Layout): RecordReader<LongWritable, Row> {
    const parseRow = rowParserOf(layout as ParquetLayout);
    return {
      key: (batch, row) => new LongWritable(rowNumberAt(layout as ParquetLayout, batch.offsetOf(row))),
      value: (batch, row) => parseRow(batch as TaggedBatch, row) as Row,
    };
  }
}

import { checkOptions, wrongArgument } from "../../../errors/arguments.ts";
import type { Kernel } from "../../../kernel/kernel.ts";
import { OutputFormat, type RecordWriter } from "../../record-formats.ts";
import type { PartWriter } from "./record-writer.ts";

/** A type's name, `[type]` for a list, or an object of types for a struct. */
export type ParquetColumnType =
  | "string"
  | "integer"
  | "double"
  | "decimal"
  | `decimal(${number},${number})`
  | "boolean"
  | "date"
  | "timestamp"
  | "timestamptz"
  | "binary"
  | readonly [ParquetColumnType]
  | { readonly [field: string]: ParquetColumnType };

export interface ParquetOutputOptions {
  /** The columns' names and types, in order. */
  columns: Readonly<Record<string, ParquetColumnType>>;
}

/** A Parquet row for each record. The key's fields and then the value's fill the columns in order, or an object's by name. */
export class ParquetOutputFormat extends OutputFormat {
  /** @internal */
  override readonly isBinary = true;
  /** @internal */
  override readonly partExtension = ".parquet";
  private readonly columns: object;
  private kernel?: Kernel;
  private createWriter!: () => PartWriter;
  /** Kernel memory is never freed, so each output keeps its writer for later tasks. */
  private readonly writers = new Map<string, PartWriter>();

  constructor(options: ParquetOutputOptions) {
    super();
    checkOptions("ParquetOutputFormat", options, { columns: "object" });
    const { columns } = options;
    if (!columns || Array.isArray(columns) || Object.keys(columns).length === 0)
      throw wrongArgument("ParquetOutputFormat's `columns`", 'names and types, such as { count: "integer" }', columns);
    this.columns = columns;
  }

  /** @internal */
  override async prepare(kernel: Kernel, blockBytes: number): Promise<void> {
    const { PartWriter } = await import("./record-writer.ts");
    const { columnsFor } = await import("./job-types.ts");
    const columns = columnsFor(this.columns);
    if (kernel !== this.kernel) this.writers.clear();
    this.kernel = kernel;
    this.createWriter = () => new PartWriter(columns, kernel, blockBytes);
  }

  /** @internal */
  createRecordWriter(append: (bytes: Uint8Array) => void, _settings: unknown, output: string): RecordWriter {
    return this.writers.getOrInsertComputed(output, this.createWriter).open(append);
  }
}

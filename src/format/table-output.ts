// The contract of a format that tables are written in.
import type { SharedOutput } from "../fs/destination.ts";

/** The user's options for an output. A format ignores those that do not apply to it. */
export interface WriteOptions {
  delimiter?: number;
  crlf?: boolean;
  bom?: boolean;
}

/** How tasks make a batch of rows: each row is its fields with `delimiter` between them, and then `lineEnd`. */
export interface RowEncoding {
  delimiter: string;
  lineEnd: string;
  /** The row of these fields, without its line end. */
  encode(fields: readonly string[]): string;
  /** What an output starts with. */
  header(names: readonly string[] | undefined): string;
}

/** One output of a run, in its format. */
export interface TableWriter {
  /** Takes the tasks' batches of rows, in the tasks' order. */
  batches: SharedOutput;
  /** Writes whatever follows the last row. It is awaited before the output is committed. */
  close(): Promise<void>;
}

export interface TableOutputFormat {
  /** Matches the names of files that are written in this format. */
  fileNames?: RegExp;
  encoding(options: WriteOptions): RowEncoding;
  open(output: SharedOutput): TableWriter;
}

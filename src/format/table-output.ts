// The contract of a format that tables are written in. Tasks make rows, as delimited text or tagged. Each thread
// turns its rows into blocks of the file, and the file is a header, the blocks in the tasks' order, and a footer.
import type { Kernel } from "../kernel/kernel.ts";
import type { ColumnType } from "./column-type.ts";
import type { CodecName } from "./compress.ts";
import type { RowEncoding } from "./row-encoding.ts";

export interface Column {
  name: string;
  type: ColumnType;
  /** The user gave the type, so the texts may have any spelling that it accepts. */
  isDeclared?: boolean;
}

/** One output of a run. It is JSON. A format ignores the options that do not apply to it. */
export interface TableSpec {
  /** The format's key in `OUTPUT_FORMATS`. */
  format: string;
  /** Compresses the whole file. */
  codec?: CodecName;
  columns: Column[];
  /** Whether the columns' names came from the inputs. Otherwise they are made up. */
  hasHeader: boolean;
  delimiter?: number;
  crlf?: boolean;
  bom?: boolean;
  /** The texts that stand for null in a declared column. */
  nulls?: string[];
  /** The usual size of a full block of rows, and the most that one thread's summaries may take. */
  blockBytes?: number;
  footerBytes?: number;
}

/** Whole rows in kernel memory. */
export interface RowBlock {
  start: number;
  end: number;
  rows: number;
}

export interface EncodedBlock {
  /** Valid until the encoder's next call. */
  bytes: Uint8Array;
  /** What the footer needs to know of the block, as JSON. */
  summary?: unknown;
  /** The last rows of the block, if `bytes` had no room for them. */
  rest?: RowBlock;
}

/** An encoder whose bytes can far outgrow its rows makes no more than `room` at once, unless one row needs more. */
export type BlockEncoder = (block: RowBlock, room: number) => EncodedBlock;

export interface TableOutputFormat {
  /** Matches the names of files that are written in this format. */
  fileNames?: RegExp;
  /** Its files are not text, so they cannot be compressed as a whole or shown in a terminal. */
  isBinary?: boolean;
  /** Ends the names of part files, for other tools that find a folder's files by it. */
  partExtension?: string;
  encoding(table: TableSpec): RowEncoding;
  /** What a file starts with. It throws if the format cannot hold the table. */
  header(table: TableSpec): string;
  /** Called once in each thread. Without it, the rows are the file's bytes. */
  createEncoder?(table: TableSpec, kernel: Kernel): BlockEncoder | Promise<BlockEncoder>;
  /** What a file ends with. The summaries are in the order of their blocks. */
  footer?(table: TableSpec, summaries: unknown[]): Promise<Uint8Array>;
}

// The contract of an input format. A format inspects a file, cuts it into splits, and reads a split as batches of
// rows whose fields are byte ranges. Nothing outside a format's folder knows how its files are laid out.

import type { FileRef, OpenFile } from "../fs/file-ref.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import type { ReadBuffers } from "./read-buffers.ts";
import type { RowBatch } from "./row-batch.ts";

/** What a format has found out about one file. It is JSON, and each format adds what its own reader needs. */
export interface Layout {
  /** Its name in the table of formats.ts. */
  format: string;
  /** Of the text in its batches. */
  encoding: NativeEncoding;
  columns: number;
  /** The columns' names, if the file has them. */
  names?: string[];
  /** The byte between two fields, in a format that has one. */
  delimiter?: number;
  /** The offset of the first row. */
  start: number;
  /** The lines before `start` that are neither rows nor the header. */
  skippedLines: number;
  /** Whether `guessRowStart` can be wrong, as it can where a line break may stand inside a field. */
  hasAmbiguousBreaks?: boolean;
  /** Whether every file that begins with the same `start` bytes has this layout too. */
  isReusable?: boolean;
}

export interface InputFile {
  ref: FileRef;
  layout: Layout;
  /** Which of the run's inputs the file belongs to. */
  input: number;
  /** Small files that the task of this one reads too, each whole. */
  followers?: InputFile[];
}

/** Bytes of a file, from `start` up to but not including `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

/** Messages tell the user how to fix a fault, and a job and each side of a join have their own options for that. */
export interface Remedies {
  /** Holds the word ENCODING, for the encoding to try. */
  encoding: string;
  delimiter: string;
  skip: string;
  noHeader: string;
  /** Says whether there is a header. */
  header: string;
  quotes: string;
  shortRow: string;
  longRow: string;
}

/** How the user wants a table to be read. A format ignores what does not apply to it. */
export interface ReadOptions {
  encoding: NativeEncoding;
  remedies: Remedies;
  /** The names, or positions from 1, of columns that the file is known to have. */
  knownColumns?: readonly string[];
  header?: boolean;
  delimiter?: string;
  /** The lines to pass over first. */
  skip?: number;
  quotes?: boolean;
  padRows?: boolean;
}

/** Reads one file's rows into kernel memory, a batch at a time. Disposing of it closes the file. */
export interface RowReader extends Disposable {
  readonly layout: Layout;
  /** The address of the batch's row index, which is laid out as in kernel/layout.ts. */
  readonly index: number;
  /** How many rows the batch has. */
  rows: number;
  /** How many bytes they take. */
  readonly batchBytes: number;
  /** Whether the batch is one row of the wrong width. `rows` is then 0. */
  readonly isBadRow: boolean;
  /** The blank lines that were skipped since `seek`, and those above the first row if the range starts there. */
  readonly skippedLines: number;
  /** Finding an error's line takes reading the file up to it, which a caller that drops errors can spare. */
  findsLines: boolean;

  /** Turns to the rows that start in a range, which must itself start where a row does. */
  seek(start: number, end: number): void;
  /** Reads the next batch, or returns false. A bad row is an error, unless the caller keeps those. */
  next(keepsBadRows?: boolean): Promise<boolean>;
  /** A copy of the batch that stays valid. */
  copyBatch(): RowBatch;
  describeBadRow(): Promise<{ line: number; reason: string; text: string }>;
  /** The file offset of an address in the batch. */
  offsetOf(address: number): number;
  /** What messages give as the place of the row at an offset. */
  lineAt(offset: number): Promise<number>;

  /** Loads the start of a range that is about to be searched or read. */
  prefetch(range: ByteRange): Promise<void>;
  /** The first row start at or after `offset`, judging by the bytes there alone. */
  guessRowStart(offset: number): Promise<number>;
  /** The first row start at or after the range's end. The range starts at a row, or else at a wrong guess of one. */
  findRowStart(range: ByteRange, startsAtWrongGuess?: boolean): Promise<number>;
}

/** A file's splits. Each is made when it is asked for, since a large file has millions. */
export interface FileSplits {
  count: number;
  at(index: number): ByteRange;
}

export interface FileFormat {
  /** Matches the names of files that are taken to be in this format. */
  fileNames?: RegExp;
  inspect(file: OpenFile, buffers: ReadBuffers, options: ReadOptions): Promise<Layout>;
  /** At least one, each of about `splitBytes` at most. A split's task reads the rows that start in it. */
  splitsOf(file: InputFile, splitBytes: number): FileSplits;
  /** `layout` is what `inspect` returned for this file. */
  open(file: OpenFile, layout: Layout, buffers: ReadBuffers): RowReader;
}

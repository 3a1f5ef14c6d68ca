// The contract of an input format. A format inspects a file, divides it into splits, and reads a split as batches of
// rows whose fields are byte ranges. Nothing outside a format's folder knows how its files are laid out.

import type { FileRef, OpenFile } from "../fs/file-ref.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import type { ColumnType } from "./column-type.ts";
import type { ReadBuffers } from "./read-buffers.ts";
import type { RowBatch } from "./row-batch.ts";

/** What a format has found out about one file. It is JSON, and each format adds what its own reader needs. */
export interface Layout {
  /** The format's key in `INPUT_FORMATS`. */
  format: string;
  /** The encoding of the text in the file's batches. */
  encoding: NativeEncoding;
  columns: number;
  /** The columns' names, if the file has them. */
  names?: string[];
  /** The columns' types, if they are not all strings. */
  types?: ColumnType[];
  /** How many of the last columns hold parts of other columns' values, and so are written only if they are asked for. */
  nestedColumns?: number;
  /** Ends the error for a column that the file lacks, in place of the advice on lines above a header. */
  columnAdvice?: string;
  /** The byte between two fields, in a format that has one, or TAGGED if its batches are tagged rows. */
  delimiter?: number;
  /** The offset of the first row. */
  start: number;
  /**
   * The offset after the last row, if that is not the file's size. A format whose rows have no place in the file
   * gives them offsets of its own, about as far apart as the rows are long in a batch.
   */
  end?: number;
  /** The lines before `start` that are neither rows nor the header. */
  skippedLines: number;
  /** Whether a field can contain a line break, in which case `guessRowStart` can be wrong. */
  hasAmbiguousBreaks?: boolean;
  /** Whether a file has this layout too if it begins with the same `start` bytes, and its first row is not bad. */
  isReusable?: boolean;
  /** If the file lacks even a header, the error for that. It is reported only if no file of the input has one. */
  emptyFault?: string;
}

export interface InputFile {
  ref: FileRef;
  layout: Layout;
  /** Which of the run's inputs the file belongs to. */
  input: number;
  /** Small files that are grouped with this one: the same task reads each of them in full. */
  followers?: InputFile[];
  /** If only some of the file's rows are meant: where the first one starts, and where the one after the last does. */
  range?: ByteRange;
}

/** Bytes of a file, from `start` up to but not including `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

/** Advice for error messages. It names options, which differ between a job and each side of a join. */
export interface Remedies {
  /** Contains the placeholder ENCODING, which is replaced by the encoding to try. */
  encoding: string;
  delimiter: string;
  skip: string;
  sheet: string;
  noHeader: string;
  /** The options with which the user states whether there is a header. */
  header: string;
  quotes: string;
  /** The option that keeps RFC 4180's reading of quotes. */
  keepQuotes: string;
  /** Contains the placeholder COUNT, which is replaced by the number of lines. */
  footer: string;
  comment: string;
  escape: string;
  rowNames: string;
  shortRow: string;
  longRow: string;
  /** The option that reads a file as JSON. A job has none, since it always names its format. */
  json?: string;
  /** Absent where bad rows cannot be set aside. */
  badRows?: string;
}

/** How the user wants a table to be read. A format ignores what does not apply to it. */
export interface ReadOptions {
  encoding: NativeEncoding;
  remedies: Remedies;
  /** The names, or positions from 1, of columns that the file is known to have. */
  knownColumns?: readonly string[];
  header?: boolean;
  delimiter?: string;
  /** The number of lines to skip at the top of the file. */
  skip?: number;
  skipFooter?: number;
  comment?: string;
  rowNames?: boolean;
  /** True keeps RFC 4180's reading even where quotes may have merged rows. */
  quotes?: boolean;
  escape?: "backslash" | "none";
  padRows?: boolean;
}

export const UNKNOWN_ROW_START = -1;

/** Reads one file's rows into kernel memory, a batch at a time. Disposing of it closes the file. */
export interface RowReader extends Disposable {
  readonly layout: Layout;
  /** The address of the batch's row index (kernel/layout.ts). Without a delimiter, every row is ROW_IRREGULAR. */
  readonly index: number;
  /** How many rows the batch has. */
  rows: number;
  /** How many bytes they take. */
  readonly batchBytes: number;
  /** How far their offsets reach, in a format that makes up its own. */
  readonly batchSpan?: number;
  /** Whether the batch is one row of the wrong width. `rows` is then 0. */
  readonly isBadRow: boolean;
  /** The lines that were skipped since `seek`. A range from the first row also counts those around the table. */
  readonly skippedLines: number;
  /** Whether errors get a line number. That rereads the file, so a caller that ignores errors turns it off. */
  findsLines: boolean;

  /** Says that only these columns are used, so that the others may be read as null. */
  select?(columns: readonly number[]): void;
  /** Positions the reader on the rows that start in a range. `start` must be the start of a row. */
  seek(start: number, end: number): void;
  /** Reads the next batch, or returns false at the end. A bad row throws unless `keepsBadRows` is set. */
  next(keepsBadRows?: boolean): Promise<boolean>;
  /** A copy of the batch that stays valid. */
  copyBatch(): RowBatch;
  describeBadRow(): Promise<{ line: number; reason: string; text: string }>;
  /** The file offset of an address in the batch. For tagged rows, it takes the distance in a row's flags instead. */
  offsetOf(address: number): number;
  /** The line number that messages give for the row at an offset. */
  lineAt(offset: number): Promise<number>;

  /** Loads the start of a range that is about to be searched or read. */
  prefetch(range: ByteRange): Promise<void>;
  /** Guesses the first row start at or after `offset` from the nearby bytes alone. */
  guessRowStart(offset: number): Promise<number>;
  /**
   * The first row start at or after the range's end. The range starts at a row, or else at a wrong guess of one.
   * It is UNKNOWN_ROW_START if it cannot be found from that guess.
   */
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
  /** Its files are not text, so they are neither decoded nor searched for line breaks. */
  isBinary?: boolean;
  /** Its reader knows no other encoding, so a file in one is converted first. */
  needsUtf8?: boolean;
  /** Matches the start of a text whose rows need no line breaks between them, so that its lines have no limit. */
  unbrokenStart?: RegExp;
  inspect(file: OpenFile, buffers: ReadBuffers, options: ReadOptions): Promise<Layout>;
  /** Whether a layout that was found from the top of a file holds for all of it, so that it can be read in pieces. */
  canStream?(layout: Layout): boolean;
  /** Returns at least one split, each of about `splitBytes` at most. A task reads the rows that start in its split. */
  splitsOf(file: InputFile, splitBytes: number): FileSplits;
  /** `layout` is what `inspect` returned for this file. */
  open(file: OpenFile, layout: Layout, buffers: ReadBuffers): RowReader | Promise<RowReader>;
}

export function startOf({ layout, range }: InputFile): number {
  return range?.start ?? layout.start;
}

/** The offset after a file's last row, which is also its size as plans see it. */
export function endOf({ ref, layout, range }: Pick<InputFile, "ref" | "layout" | "range">): number {
  return range?.end ?? layout.end ?? ref.size;
}

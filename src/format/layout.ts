import type { FileRef } from "../fs/source.ts";
import type { NativeEncoding } from "../writable/short-text.ts";

/** How to tell the user to mend each kind of fault, since a job and each side of a join have their own options. */
export interface Remedies {
  /** Holds the word ENCODING, for the encoding to try. */
  encoding: string;
  delimiter: string;
  skip: string;
  header: string;
  quotes: string;
  shortRow: string;
  longRow: string;
}

/** How the bytes of one file are cut into rows and fields. */
export interface Layout {
  encoding: NativeEncoding;
  /** A byte, or undefined for plain text, where every line is a row of one field. */
  delimiter?: number;
  quotes: boolean;
  columns: number;
  padRows: boolean;
  /** Lines with nothing but delimiters and spaces are rows, as they are in the join's own output. */
  keepsBlank?: boolean;
  /** The header, if there is one. */
  names?: string[];
  /** The offset of the first row, past any byte order mark, titles and header. */
  start: number;
  /** Title lines and blank lines before `start`. */
  skippedLines: number;
  remedies: Remedies;
}

export interface InputFile {
  ref: FileRef;
  layout: Layout;
  /** Which of the job's inputs the file belongs to. */
  input: number;
  /** Small files that the task of this one reads too, each whole. */
  followers?: InputFile[];
}

/** The longest record that is read, and the option that would allow a longer one. */
export interface RecordLimit {
  bytes: number;
  option: string;
}

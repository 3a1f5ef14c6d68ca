import { DataError } from "../../errors/errors.ts";
import { type OpenFile, readSome } from "../../fs/file-ref.ts";
import { LF } from "../../kernel/layout.ts";
import type { Layout, ReadOptions, Remedies } from "../file-format.ts";
import { encodingFault, UTF8_MARK } from "./encoding.ts";

/** Detects UTF-16 without a byte order mark, by ASCII alternating with NULs, which would pass as valid UTF-8. */
const UTF16_START = /^(([^\0]\0){3}|(\0[^\0]){3})/;

/** What a blank line may hold beside its delimiters. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: NUL and Ctrl-Z are among it
export const BLANK = /^[ \t\0\x1a]*$/;

/** What the reader needs in order to recognise a header below the first. */
export interface HeaderLine {
  /** As in the file, without the line end. An exact copy is skipped. */
  text: string;
  /** A line with `namesNeeded` of these, after a blank line, starts a second table. */
  keyNames: string[];
  namesNeeded: number;
}

/** How a text file is split into rows and fields. Without a delimiter, every line is a row of one field. */
export interface TextLayout extends Layout {
  quotes: boolean;
  padRows: boolean;
  /** Whether lines with only delimiters and spaces count as rows, as they do in the join's own output. */
  keepsBlank?: boolean;
  /** A delimiter that is not one ASCII character. `delimiter` is then a comma, which a join's output gets. */
  longDelimiter?: string;
  /** Whether every row ends with a delimiter that the header lacks. */
  hasTrailingDelimiter?: boolean;
  /** Whether a backslash escapes a quote, a delimiter, a line break and itself. */
  escapes?: boolean;
  /** Whether quotes that may have merged rows, and backslashes that may be escapes, are errors. */
  doubtsQuotes?: boolean;
  doubtsBackslashes?: boolean;
  /** Lines that start with this character are skipped. */
  comment?: string;
  header?: HeaderLine;
  /** The lines at the end that are skipped. */
  footer?: { start: number; lines: number };
  remedies: Remedies;
}

const LINES = { format: "text", columns: 1, quotes: false, padRows: false };

export function delimiterOf({ longDelimiter, delimiter }: TextLayout): string {
  return longDelimiter ?? String.fromCharCode(delimiter ?? LF);
}

/** The same part of the file as plain lines. They are read as Latin-1, so that they need not be valid UTF-8. */
export function linesOf({ start, skippedLines, footer, remedies }: TextLayout): TextLayout {
  return { ...LINES, encoding: "latin1", start, skippedLines, footer, remedies };
}

/** The layout of a file that is read as plain lines. */
export async function textLayout(file: OpenFile, { encoding, remedies }: ReadOptions): Promise<TextLayout> {
  const head = (await readSome(file, 0, 6)).toString("latin1");
  if (UTF16_START.test(head)) throw new DataError(file.name, 1, encodingFault(remedies.encoding, "utf-16"));
  // A byte order mark overrides the encoding that the user named.
  const start = head.startsWith(UTF8_MARK.toString("latin1")) ? UTF8_MARK.length : 0;
  return { ...LINES, encoding: start ? "utf8" : encoding, start, skippedLines: 0, remedies };
}

/** A job reads text under these options. */
export const JOB_REMEDIES: Remedies = {
  encoding: "--encoding ENCODING",
  delimiter: "CsvInputFormat's `delimiter`",
  skip: "CsvInputFormat's `skip`",
  sheet: "CsvInputFormat's `sheet`",
  noHeader: "CsvInputFormat's `header: false`",
  header: "CsvInputFormat's `header`",
  quotes: "CsvInputFormat's `quotes: false`",
  keepQuotes: "CsvInputFormat's `quotes: true`",
  footer: "CsvInputFormat's `skipFooter: COUNT`",
  comment: "CsvInputFormat's `comment`",
  escape: 'CsvInputFormat\'s `escape: "backslash"`',
  rowNames: "CsvInputFormat's `rowNames: true`",
  shortRow: "fix the row, or fill short ones with CsvInputFormat's `padRows: true`",
  longRow: "put quotes around a field that holds the delimiter",
};

import { DataError } from "../../errors/errors.ts";
import { type OpenFile, readSome } from "../../fs/file-ref.ts";
import type { Layout, ReadOptions, Remedies } from "../file-format.ts";
import { encodingFault, UTF8_MARK } from "./encoding.ts";

/** Detects UTF-16 by its byte order mark, or by ASCII alternating with NULs, which would pass as valid UTF-8. */
const UTF16_START = /^(\xff\xfe|\xfe\xff|([^\0]\0){3}|(\0[^\0]){3})/;

/** How a text file is split into rows and fields. Without a delimiter, every line is a row of one field. */
export interface TextLayout extends Layout {
  quotes: boolean;
  padRows: boolean;
  /** Whether lines with only delimiters and spaces count as rows, as they do in the join's own output. */
  keepsBlank?: boolean;
  remedies: Remedies;
}

/** The layout of a file that is read as plain lines. */
export async function textLayout(file: OpenFile, { encoding, remedies }: ReadOptions): Promise<TextLayout> {
  const head = (await readSome(file, 0, 6)).toString("latin1");
  if (UTF16_START.test(head)) throw new DataError(file.name, 1, encodingFault(remedies.encoding, "utf-16"));
  // A byte order mark overrides the encoding that the user named.
  const start = head.startsWith(UTF8_MARK.toString("latin1")) ? UTF8_MARK.length : 0;
  const lines = { format: "text", columns: 1, quotes: false, padRows: false, skippedLines: 0 };
  return { ...lines, encoding: start ? "utf8" : encoding, start, remedies };
}

/** A job reads text under these options. */
export const JOB_REMEDIES: Remedies = {
  encoding: "--encoding ENCODING",
  delimiter: "CsvInputFormat's `delimiter`",
  skip: "CsvInputFormat's `skip`",
  noHeader: "CsvInputFormat's `header: false`",
  header: "CsvInputFormat's `header`",
  quotes: "CsvInputFormat's `quotes: false`",
  shortRow: "fix the row, or fill short ones with CsvInputFormat's `padRows: true`",
  longRow: "put quotes around a field that holds the delimiter",
};

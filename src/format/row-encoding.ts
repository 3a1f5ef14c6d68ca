import { TAG_NULL, TAG_STRING, TAGGED } from "../kernel/layout.ts";
import { csvLine } from "./csv/csv-line.ts";

/** How a row's fields become bytes: as delimited text, or tagged as in kernel/layout.ts. */
export interface RowEncoding {
  /** A byte, or TAGGED. */
  delimiter: number;
  lineEnd: string;
}

export const TAGGED_ROWS: RowEncoding = { delimiter: TAGGED, lineEnd: "" };

/** What lies between two fields. */
export function separatorOf({ delimiter }: RowEncoding): string {
  return delimiter === TAGGED ? "" : String.fromCharCode(delimiter);
}

/** One field of a row, or null. */
export function encodeField(encoding: RowEncoding, field: string | null): Buffer {
  if (encoding.delimiter !== TAGGED) return Buffer.from(field ? csvLine([field], separatorOf(encoding)) : "");
  return field === null ? Buffer.of(TAG_NULL) : Buffer.concat([Buffer.of(TAG_STRING), Buffer.from(field)]);
}

/** A row of strings, with its line end. */
export function encodeRow(encoding: RowEncoding, fields: readonly string[]): Buffer {
  if (encoding.delimiter === TAGGED) return Buffer.concat(fields.map((field) => encodeField(encoding, field)));
  return Buffer.from(csvLine(fields, separatorOf(encoding)) + encoding.lineEnd);
}

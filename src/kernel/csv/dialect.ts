// What the scanner knows of a file beyond the arguments of `scan`. format/text/dialect.ts sets it before a scan.

import { byteAt } from "../common/bytes";
import { BACKSLASH, CR, DIALECT_ADDRESS, LF, QUOTE } from "../layout";

@unmanaged
export class Dialect {
  /** A delimiter that is not one ASCII character, or a size of 0. The scanner's `delimiter` is then its first byte. */
  longDelimiter: usize;
  longDelimiterSize: usize;
  /** The first byte of a comment line, or 0. */
  comment: i32;
  /** The header's line without its line end, or a size of 0 if the file has none. */
  header: usize;
  headerSize: usize;
  /** A line with `namesNeeded` of these names may be another header. They lie end to end, each laid out as a key. */
  names: usize;
  nameCount: i32;
  namesNeeded: i32;
}

export const dialect = changetype<Dialect>(DIALECT_ADDRESS);

/** The size of the delimiter at `at`, or 0 if there is none. */
export function delimiterAt(at: usize, delimiter: i32): usize {
  if (byteAt(at) !== delimiter) return 0;
  const size = dialect.longDelimiterSize;
  if (!size) return 1;
  return memory.compare(at, dialect.longDelimiter, size) === 0 ? size : 0;
}

export function isLineBreak(byte: i32): boolean {
  return byte === LF || byte === CR;
}

/** The size of the backslash escape at `at`, or 0. Before any other character a backslash is text, as in `\N`. */
export function escapeAt(at: usize, delimiter: i32): usize {
  if (byteAt(at) !== BACKSLASH) return 0;
  const next = byteAt(at + 1);
  if (next === CR && byteAt(at + 2) === LF) return 3;
  return next === QUOTE || next === BACKSLASH || next === delimiter || isLineBreak(next) ? 2 : 0;
}

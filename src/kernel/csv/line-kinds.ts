// Recognises lines that are no rows: blank lines, and headers below the first.

import { byteAt, CASE_BIT } from "../common/bytes";
import { keyEnd, keySize } from "../common/keys";
import { codeAt, trimEnd, trimStart } from "../common/spaces";
import { CTRL_Z, KEY_BYTES, SPACE, TAB } from "../layout";
import { delimiterAt, dialect } from "./dialect";
import { rawTextEnd, textStart } from "./fields";

const TAIL_BYTES: usize = 8;
const LOWER_A = 97;
const LETTERS: u32 = 26;
const BYTE_ORDER_MARK = 0xfeff;
const BYTE_ORDER_MARK_START = 0xef;

/** Whether a blank line may hold this byte beside its delimiters. */
export function isBlankByte(byte: i32): boolean {
  return byte === SPACE || byte === TAB || byte === 0 || byte === CTRL_Z;
}

/** A quick test of a line's first byte, which nearly all rows fail. */
export function mayBeBlank(line: usize, delimiter: i32): boolean {
  return byteAt(line) <= SPACE || byteAt(line) === delimiter;
}

export function isBlank(at: usize, end: usize, delimiter: i32): boolean {
  while (at < end) {
    const size = delimiterAt(at, delimiter) || usize(isBlankByte(byteAt(at)));
    if (!size) return false;
    at += size;
  }
  return true;
}

/** Skips what `cat` leaves at the start of a line where one file ended and the next began. */
export function skipFileMarks(at: usize, delimiter: i32): usize {
  while (byteAt(at) !== delimiter && (byteAt(at) === 0 || byteAt(at) === CTRL_Z)) at++;
  while (byteAt(at) === BYTE_ORDER_MARK_START && codeAt(at) === BYTE_ORDER_MARK) at += 3;
  return at;
}

/**
 * The bytes before `end` that `mask` selects. Every row is compared with the header by its last bytes alone, since
 * ids often start as their column's name does, and a copy of the header may start with a byte order mark.
 */
export function tailOf(end: usize, mask: u64): u64 {
  return load<u64>(end - TAIL_BYTES) & mask;
}

export function headerTailMask(): u64 {
  const size = min(dialect.headerSize, TAIL_BYTES);
  return size ? ~u64(0) << (u64(TAIL_BYTES - size) << 3) : 0;
}

/** Without a header, a value that no line's tail has. */
export function headerTail(): u64 {
  return dialect.headerSize ? tailOf(dialect.header + dialect.headerSize, headerTailMask()) : 1;
}

export function isHeaderCopy(line: usize, end: usize, delimiter: i32): boolean {
  const size = dialect.headerSize;
  if (end - line !== size) line = skipFileMarks(line, delimiter);
  return end - line === size && memory.compare(line, dialect.header, size) === 0;
}

function lowerCase(byte: i32): i32 {
  return u32((byte | CASE_BIT) - LOWER_A) < LETTERS ? byte | CASE_BIT : byte;
}

function isName(row: usize, column: i32, name: usize): boolean {
  const text = textStart(row, column);
  const end = trimEnd(text, rawTextEnd(row, column, text));
  let at = trimStart(text, end);
  if (end - at !== keySize(name)) return false;
  for (name += KEY_BYTES; at < end && lowerCase(byteAt(at)) === lowerCase(byteAt(name)); at++) name++;
  return at === end;
}

/** Whether an indexed row holds enough of the dialect's names to be a header. */
export function holdsNames(row: usize, fields: i32): boolean {
  let found = 0;
  let name = dialect.names;
  for (let left = dialect.nameCount; left > 0; left--) {
    let column = 0;
    while (column < fields && !isName(row, column, name)) column++;
    if (column < fields) found++;
    name = keyEnd(name);
  }
  return found > 0 && found >= dialect.namesNeeded;
}

// Turns lines of JSON into tagged rows, and indexes them. ../layout.ts shows both layouts.

import { byteAt, copyWide, setWord, WORD, wordAt } from "../common/bytes";
import { keyEnd, keySize } from "../common/keys";
import {
  CLOSE_BRACE,
  COLON,
  JSON_BROKEN_NAME,
  JSON_DONE,
  JSON_INVALID,
  JSON_NEW_FIELD,
  JSON_NOT_OBJECT,
  JSON_REPEATED_FIELD,
  JSON_TOO_LONG,
  OPEN_BRACE,
} from "../json-layout";
import {
  COMMA,
  KEY_BYTES,
  LF,
  QUOTE,
  ROW_BEFORE,
  ROW_DISTANCE_SHIFT,
  ROW_ENDS,
  ROW_FLAGS,
  ROW_IRREGULAR,
  TAG_NULL,
  TAG_STRING,
} from "../layout";
import { columnOf } from "./fields";
import { copyPathValues } from "./paths";
import { fail, JsonScanner } from "./scanner";
import { skipBlanks, skipPast } from "./tokens";
import { scanUsualJsonRow } from "./usual-row";
import { copyJsonValue } from "./values";

/** The three bytes of a byte order mark, as the low bytes of a word. Joined files have one at the start of a line. */
const UTF8_MARK: u32 = 0xbfbbef;

/** Copies a value into a key at `scanner.written`. */
function copyAsKey(scanner: JsonScanner, at: usize): usize {
  const key = scanner.written;
  const end = copyJsonValue(scanner, at, key + KEY_BYTES);
  setWord(key, 0, scanner.written - key - KEY_BYTES);
  return end;
}

/** Copies an object's members to the scratch space, each as two keys: its tagged name and its tagged value. */
function copyMembers(scanner: JsonScanner, at: usize): usize {
  scanner.written = scanner.scratch;
  at = skipBlanks(at + 1);
  if (byteAt(at) === CLOSE_BRACE) return at + 1;
  do {
    if (byteAt(at) !== QUOTE) return fail(scanner, JSON_INVALID, at);
    at = copyAsKey(scanner, at);
    if (at) at = skipPast(scanner, at, COLON);
    if (at) at = copyAsKey(scanner, at);
    if (!at) return 0;
    at = skipBlanks(at);
    if (byteAt(at) === CLOSE_BRACE) return at + 1;
    at = skipPast(scanner, at, COMMA);
  } while (at);
  return 0;
}

/** Notes the value of each column among the members. Returns 0 for a fault. */
function placeMembers(scanner: JsonScanner): usize {
  const values = scanner.values;
  let hasNewField = false;
  for (let name = scanner.scratch; name < scanner.written; name = keyEnd(keyEnd(name))) {
    if (byteAt(name + KEY_BYTES) !== TAG_STRING) return fail(scanner, JSON_BROKEN_NAME, name);
    const column = columnOf(scanner, name);
    if (column < 0) hasNewField = true;
    else if (wordAt(values, column)) return fail(scanner, JSON_REPEATED_FIELD, name);
    else setWord(values, column, keyEnd(name));
  }
  return hasNewField ? fail(scanner, JSON_NEW_FIELD, 0) : values;
}

/** Clears what `placeMembers` noted, in less time than clearing every column of a wide table would take. */
function forgetMembers(scanner: JsonScanner): void {
  for (let name = scanner.scratch; name < scanner.written; name = keyEnd(keyEnd(name))) {
    const column = columnOf(scanner, name);
    if (column >= 0) setWord(scanner.values, column, 0);
  }
}

/** Returns the line feed after a row, or 0 if something else follows it. */
function lineEnd(scanner: JsonScanner, at: usize): usize {
  if (!at) return 0;
  at = skipBlanks(at);
  return byteAt(at) === LF ? at : fail(scanner, JSON_INVALID, at);
}

/** Like `scanUsualJsonRow`, for fields in any order. Returns the row's line feed, or 0 for a fault. */
export function scanAnyJsonRow(scanner: JsonScanner, at: usize, ends: usize, out: usize): usize {
  const lineFeed = lineEnd(scanner, copyMembers(scanner, at));
  if (!lineFeed) return 0;
  const isPlaced = placeMembers(scanner);
  if (!isPlaced || scanner.skipsValues) {
    forgetMembers(scanner);
    if (!isPlaced) return 0;
    scanner.written = out;
    return lineFeed;
  }
  for (let column = 0; column < scanner.fields; column++) {
    const value = wordAt(scanner.values, column);
    setWord(scanner.values, column, 0);
    if (value) out = copyWide(out, value + KEY_BYTES, keySize(value));
    else store<u8>(out++, TAG_NULL);
    setWord(ends, column, out);
  }
  scanner.written = out;
  return lineFeed;
}

function scanRow(scanner: JsonScanner, at: usize, ends: usize, out: usize): usize {
  if (scanner.keepsRowsWhole) {
    const end = copyJsonValue(scanner, at, out);
    store<usize>(ends, scanner.written);
    return lineEnd(scanner, end);
  }
  const usualEnd = scanUsualJsonRow(scanner, at, ends, out);
  return usualEnd ? lineEnd(scanner, usualEnd) : scanAnyJsonRow(scanner, at, ends, out);
}

/**
 * Reads the lines that start in [start, limit), until the index has reached `indexLimit`, and returns a JSON_ code.
 * The rows take at most a byte for each field, plus the bytes of their lines, plus those again for each path.
 */
export function scanJson(
  scanner: JsonScanner,
  start: usize,
  limit: usize,
  index: usize,
  indexLimit: usize,
  out: usize,
): i32 {
  const fieldsSize = usize(scanner.keepsRowsWhole ? 1 : scanner.fields) * WORD;
  const rowSize = fieldsSize + usize(ROW_ENDS + scanner.pathCount) * WORD;
  scanner.rows = 0;
  scanner.blankLines = 0;
  let line = start;
  while (line < limit && index < indexLimit) {
    scanner.next = line;
    let row = line;
    if (byteAt(row) !== OPEN_BRACE) {
      row = skipBlanks((load<u32>(row) & 0xffffff) === UTF8_MARK ? row + 3 : row);
      if (byteAt(row) === LF && scanner.allowsBlankLines) {
        scanner.blankLines++;
        line = row + 1;
        continue;
      }
      scanner.faultAt = row;
      if (byteAt(row) !== OPEN_BRACE) return JSON_NOT_OBJECT;
    }
    const ends = index + usize(ROW_ENDS) * WORD;
    const lineFeed = scanRow(scanner, row, ends, out);
    if (!lineFeed) return scanner.fault;
    if (lineFeed - line > scanner.longestLine) return JSON_TOO_LONG;
    setWord(index, ROW_FLAGS, ROW_IRREGULAR | ((row - start) << ROW_DISTANCE_SHIFT));
    setWord(index, ROW_BEFORE, out);
    out = scanner.pathCount ? copyPathValues(scanner, row, ends + fieldsSize, scanner.written) : scanner.written;
    if (!out) return scanner.fault;
    scanner.rows++;
    index += rowSize;
    line = lineFeed + 1;
  }
  scanner.next = line;
  return JSON_DONE;
}

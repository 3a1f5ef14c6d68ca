// The rules by which keys match, applied to one row.
import {
  KEY_EXACT,
  KEY_IGNORE_CASE,
  KEY_MATCH_EMPTY,
  KEY_NUMERIC,
  PACKING_KEY_PARTS,
  PACKING_KEY_RULES,
  PACKING_LISTS,
  PACKING_NULL_COUNT,
  PACKING_NULLS,
} from "../join-layout";
import { KEY_BYTES, QUOTE, ROW_FLAGS, SPACE, TAB } from "../layout";
import { byteAt, setWord, splat, VECTOR, wordAt } from "./bytes";
import { afterOpeningQuote, beforeClosingQuote, fieldEnd, fieldStart, isQuoted, needsQuotes } from "./fields";
import { fold } from "./fold";
import { keyEnd, keySize } from "./keys";
import { writeNumber } from "./number-key";

const UPPER_A = 65;
const LETTERS = 26;
const CASE_BIT = 32;

function isSpace(at: usize): boolean {
  return byteAt(at) === SPACE || byteAt(at) === TAB;
}

/** Whether the text is 1 to 16 visible ASCII characters, as most keys are. */
function isShortAndPlain(start: usize, size: usize): boolean {
  const others = i8x16.bitmask(i8x16.lt_s(v128.load(start), splat(SPACE + 1)));
  return size - 1 < usize(ctz(others | (1 << i32(VECTOR))));
}

function isAscii(at: usize, end: usize): boolean {
  for (; at < end; at += VECTOR) {
    const high = i8x16.bitmask(v128.load(at));
    if (high) return at + usize(ctz(high)) >= end;
  }
  return true;
}

function undoubleQuotes(out: usize, at: usize, end: usize): usize {
  for (; at < end; at++) {
    store<u8>(out++, load<u8>(at));
    if (byteAt(at) === QUOTE) at++;
  }
  return out;
}

function isNull(packing: usize, start: usize, end: usize): boolean {
  let text = wordAt(packing, PACKING_NULLS);
  for (let left = wordAt(packing, PACKING_NULL_COUNT); left > 0; left--) {
    if (keySize(text) === end - start && memory.compare(text + KEY_BYTES, start, end - start) === 0) return true;
    text = keyEnd(text);
  }
  return false;
}

/** Text as a key holds it, with ASCII letters lower-cased if the rules say so. */
function asKey(bytes: v128, rules: i32): v128 {
  if (rules & KEY_IGNORE_CASE) {
    const isUpper = i8x16.lt_u(i8x16.sub(bytes, splat(UPPER_A)), splat(LETTERS));
    bytes = v128.or(bytes, v128.and(isUpper, splat(CASE_BIT)));
  }
  return i8x16.sub(bytes, splat(-1));
}

/** Writes one part of a key without its end mark. Returns `out` if the part is empty. */
export function writePart(out: usize, row: usize, column: i32, packing: usize, rules: i32): usize {
  let start = fieldStart(row, column);
  let end = fieldEnd(row, column);
  if (isQuoted(row, column)) {
    start = afterOpeningQuote(start);
    end = beforeClosingQuote(start, end);
  }
  if (!(rules & KEY_EXACT)) {
    while (isSpace(start) && start < end) start++;
    while (isSpace(end - 1) && start < end) end--;
  }
  if (isQuoted(row, column) && needsQuotes(start, end, QUOTE)) {
    end = undoubleQuotes(out, start, end);
    start = out;
  }
  if (isNull(packing, start, end)) return out;
  if (rules & KEY_NUMERIC && start !== out) {
    const numberEnd = writeNumber(out, start, end);
    if (numberEnd) return numberEnd;
  }
  const foldedEnd = isAscii(start, end) ? 0 : fold(out, start, end, rules);
  if (foldedEnd) {
    start = out;
    end = foldedEnd;
  }
  for (let done: usize = 0; start + done < end; done += VECTOR)
    v128.store(out + done, asKey(v128.load(start + done), rules));
  return out + end - start;
}

/** Writes the row's key at `key`, and returns its end. With no parts, as in a cross join, all keys are equal. */
export function writeKey(key: usize, row: usize, packing: usize): usize {
  const rules = i32(wordAt(packing, PACKING_KEY_RULES));
  const parts = i32(wordAt(packing, PACKING_KEY_PARTS));
  const needsOnlyCase = !(wordAt(row, ROW_FLAGS) | wordAt(packing, PACKING_NULL_COUNT) | (rules & KEY_NUMERIC));
  let out = key + KEY_BYTES;
  if (parts === 0) store<u8>(out++, 0);
  for (let part = 0; part < parts; part++) {
    const column = i32(wordAt(packing, PACKING_LISTS + part));
    const start = fieldEnd(row, column - 1) + 1;
    const size = fieldEnd(row, column) - start;
    let end = out + size;
    if (needsOnlyCase && isShortAndPlain(start, size)) v128.store(out, asKey(v128.load(start), rules));
    else end = writePart(out, row, column, packing, rules);
    if (end === out && !(rules & KEY_MATCH_EMPTY)) {
      out = key + KEY_BYTES;
      break;
    }
    store<u8>(end, 0);
    out = end + 1;
  }
  setWord(key, 0, out - key - KEY_BYTES);
  return out;
}

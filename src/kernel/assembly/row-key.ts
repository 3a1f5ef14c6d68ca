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
import { KEY_BYTES, QUOTE, SPACE, TAB } from "../layout";
import { byteAt, setWord, splat, VECTOR, wordAt } from "./bytes";
import { afterOpeningQuote, beforeClosingQuote, fieldEnd, fieldStart, isQuoted, needsQuotes } from "./fields";
import { foldText } from "./host";
import { keyEnd, keySize } from "./keys";
import { writeNumber } from "./number-key";

const UPPER_A = 65;
const LETTERS = 26;
const CASE_BIT = 32;

function isSpace(at: usize): boolean {
  return byteAt(at) === SPACE || byteAt(at) === TAB;
}

function isAscii(at: usize, end: usize): boolean {
  for (; at < end; at += VECTOR) {
    const high = i8x16.bitmask(v128.load(at));
    if (high) return at + usize(ctz(high)) >= end;
  }
  return true;
}

/**
 * Whether the text is sure to be in NFC already. It is if every character is below U+0300, basic Cyrillic
 * (U+0400 to U+047F), a common ideograph (U+4000 to U+9FFF) or a Hangul syllable from U+B000 on.
 */
function isComposed(at: usize, end: usize): boolean {
  for (; at < end; at++) {
    const lead = byteAt(at);
    if (lead >= 0xcc && (lead & ~1) !== 0xd0 && (lead < 0xe4 || lead > 0xed || lead === 0xea)) return false;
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

/** Writes text as a key holds it, with ASCII letters lower-cased if `caseBit` says so. `out` may be `start`. */
function writeText(out: usize, start: usize, end: usize, caseBit: i32): usize {
  let done: usize = 0;
  do {
    const bytes = v128.load(start + done);
    const isUpper = i8x16.lt_u(i8x16.sub(bytes, splat(UPPER_A)), splat(LETTERS));
    v128.store(out + done, i8x16.add(v128.or(bytes, v128.and(isUpper, splat(caseBit))), splat(1)));
    done += VECTOR;
  } while (start + done < end);
  return out + end - start;
}

/** Writes one part of a key without its end mark. Returns `out` if the part is empty. */
function writePart(out: usize, row: usize, column: i32, packing: usize, rules: i32): usize {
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
  if (!isAscii(start, end) && (rules & KEY_IGNORE_CASE || !(rules & KEY_EXACT || isComposed(start, end)))) {
    end = foldText(start, end, out, rules);
    start = out;
  }
  return writeText(out, start, end, rules & KEY_IGNORE_CASE ? CASE_BIT : 0);
}

/** Writes the row's key at `key`, and returns its end. With no parts, as in a cross join, all keys are equal. */
export function writeKey(key: usize, row: usize, packing: usize): usize {
  const rules = i32(wordAt(packing, PACKING_KEY_RULES));
  const parts = i32(wordAt(packing, PACKING_KEY_PARTS));
  let out = key + KEY_BYTES;
  if (parts === 0) store<u8>(out++, 0);
  for (let part = 0; part < parts; part++) {
    const end = writePart(out, row, i32(wordAt(packing, PACKING_LISTS + part)), packing, rules);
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

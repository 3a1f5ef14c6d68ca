// The rules by which keys match, applied to one row.

import { byteAt, CASE_BIT, inRange, isAscii, setWord, splat, VECTOR, wordAt } from "../common/bytes";
import { keyEnd, keySize } from "../common/keys";
import { trimEnd, trimStart } from "../common/spaces";
import { fieldEnd, isQuoted, needsQuotes, textEnd, textStart, undoubleQuotes } from "../csv/fields";
import { KEY_EXACT, KEY_IGNORE_CASE, KEY_MATCH_EMPTY, KEY_NUMERIC } from "../join-layout";
import { KEY_BYTES, QUOTE, SPACE } from "../layout";
import { fold } from "./fold";
import { writeNumber } from "./number-key";
import { Packing } from "./packing";

const UPPER_A = 65;
const UPPER_Z = 90;

function isNull(packing: Packing, start: usize, end: usize): boolean {
  let text = packing.nulls;
  for (let left = packing.nullCount; left > 0; left--) {
    if (keySize(text) === end - start && memory.compare(text + KEY_BYTES, start, end - start) === 0) return true;
    text = keyEnd(text);
  }
  return false;
}

/** Text as a key holds it, with ASCII letters lower-cased if the rules say so. */
function asKey(bytes: v128, rules: i32): v128 {
  if (rules & KEY_IGNORE_CASE) bytes = v128.or(bytes, v128.and(inRange(bytes, UPPER_A, UPPER_Z), splat(CASE_BIT)));
  return i8x16.sub(bytes, splat(-1));
}

/** Writes one part of a key without its end mark. Returns `out` if the part is empty. */
function writePart(out: usize, row: usize, column: i32, packing: Packing, rules: i32): usize {
  let start = textStart(row, column);
  let end = textEnd(row, column, start);
  if (!(rules & KEY_EXACT)) {
    start = trimStart(start, end);
    end = trimEnd(start, end);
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

/**
 * Writes a part as `writePart` would, if it is simple: ASCII, with no quote in it and no space around it.
 * Most are. Otherwise returns 0.
 */
function writeSimplePart(out: usize, row: usize, column: i32, rules: i32): usize {
  const quote = usize(isQuoted(row, column));
  const start = fieldEnd(row, column - 1) + 1 + quote;
  const end = fieldEnd(row, column) - quote;
  if (start >= end || min(byteAt(start), byteAt(end - 1)) <= SPACE) return 0;
  let at = start;
  while (true) {
    const key = asKey(v128.load(at), rules);
    v128.store(out + at - start, key);
    // A key's bytes are 1 higher, so the top bit also shows the control character DEL.
    const simple = usize(ctz(i8x16.bitmask(v128.or(key, i8x16.eq(key, splat(QUOTE + 1)))) | (1 << i32(VECTOR))));
    if (at + simple >= end) return out + end - start;
    if (simple < VECTOR) return 0;
    at += VECTOR;
  }
}

/** Whether the packing's rules leave simple parts as they are, but for their case. */
export function hasSimpleRules(packing: Packing): boolean {
  const parts = packing.keyParts;
  return parts > 0 && !(packing.nullCount | (packing.keyRules & KEY_NUMERIC));
}

/** Writes a key of simple parts under simple rules, and returns its end. Otherwise returns 0. */
export function writeSimpleKey(key: usize, row: usize, packing: Packing): usize {
  const rules = packing.keyRules;
  let out = key + KEY_BYTES;
  let part = 0;
  do {
    out = writeSimplePart(out, row, i32(wordAt(packing.keyColumns, part)), rules);
    if (!out) return 0;
    store<u8>(out++, 0);
  } while (++part < packing.keyParts);
  setWord(key, 0, out - key - KEY_BYTES);
  return out;
}

/** Writes any row's key at `key`, and returns its end. With no parts, as in a cross join, all keys are equal. */
export function writeKey(key: usize, row: usize, packing: Packing): usize {
  const rules = packing.keyRules;
  const parts = packing.keyParts;
  let out = key + KEY_BYTES;
  if (parts === 0) store<u8>(out++, 0);
  for (let part = 0; part < parts; part++) {
    const end = writePart(out, row, i32(wordAt(packing.keyColumns, part)), packing, rules);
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

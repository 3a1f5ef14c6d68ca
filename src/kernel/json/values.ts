// Copies JSON values as the fields of tagged rows. Each function returns the end of the value, or 0 if it is invalid,
// and leaves the end of the copy in `scanner.written`. A copy is at most one byte, its tag, longer than its value.

import { byteAt, CASE_BIT, copyWide, VECTOR } from "../common/bytes";
import { CLOSE_BRACE, COLON, JSON_INVALID, OPEN_BRACE } from "../json-layout";
import { BACKSLASH, COMMA, QUOTE, TAG_JSON, TAG_NULL, TAG_STRING } from "../layout";
import { fail, JsonScanner } from "./scanner";
import {
  escapedUnit,
  NULL_WORD,
  scalarEnd,
  skipBlanks,
  skipPast,
  specialBytes,
  stringEnd,
  UNICODE_ESCAPE,
  unescaped,
} from "./tokens";

const HIGH_SURROGATES = 0xd800;
const LOW_SURROGATES = 0xdc00;
/** How many there are of each of those. */
const SURROGATES = 0x400;
/** A closing bracket or brace is this far after its opening one in ASCII. */
const TO_CLOSING = 2;

function writeUtf8(out: usize, char: i32): usize {
  if (char < 0x80) {
    store<u8>(out, char);
    return out + 1;
  }
  const trailing = 1 + i32(char >= 0x800) + i32(char >= 0x10000);
  store<u8>(out++, (0xff80 >> trailing) | (char >> (6 * trailing)));
  for (let left = trailing - 1; left >= 0; left--) store<u8>(out++, 0x80 | ((char >> (6 * left)) & 0x3f));
  return out;
}

function copyScalar(scanner: JsonScanner, at: usize, out: usize): usize {
  const end = scalarEnd(scanner, at);
  if (!end) return 0;
  const isNull = load<u32>(at) === NULL_WORD;
  store<u8>(out, isNull ? TAG_NULL : TAG_JSON);
  scanner.written = isNull ? out + 1 : copyWide(out + 1, at, end - at);
  return end;
}

/** Undoes a string's escapes. UTF-8 cannot hold half of a surrogate pair, so a string with one stays JSON. */
export function copyString(scanner: JsonScanner, quote: usize, tag: usize): usize {
  store<u8>(tag, TAG_STRING);
  let at = quote + 1;
  let out = tag + 1;
  while (true) {
    const bytes = v128.load(at);
    v128.store(out, bytes);
    const special = i8x16.bitmask(specialBytes(bytes));
    if (!special) {
      at += VECTOR;
      out += VECTOR;
      continue;
    }
    at += usize(ctz(special));
    out += usize(ctz(special));
    if (byteAt(at) === QUOTE) break;
    let char = escapedUnit(at);
    if (char < 0) {
      char = unescaped(byteAt(at + 1));
      if (byteAt(at) !== BACKSLASH || !char) return fail(scanner, JSON_INVALID, at);
      at += 2;
    } else at += UNICODE_ESCAPE;
    if (u32(char - HIGH_SURROGATES) < u32(2 * SURROGATES)) {
      const low = escapedUnit(at) - LOW_SURROGATES;
      if (char >= LOW_SURROGATES || u32(low) >= u32(SURROGATES)) return copyScalar(scanner, quote, tag);
      char = 0x10000 + (char - HIGH_SURROGATES) * SURROGATES + low;
      at += UNICODE_ESCAPE;
    }
    out = writeUtf8(out, char);
  }
  scanner.written = out;
  return at + 1;
}

/** Copies an array or an object without its white space. It keeps its own stack, so that any depth can be read. */
function copyNested(scanner: JsonScanner, at: usize, out: usize): usize {
  store<u8>(out++, TAG_JSON);
  // The stack holds the closing byte of each array or object that is open.
  const bottom = scanner.stack;
  let top = bottom;
  while (true) {
    if (top > bottom && byteAt(top) === CLOSE_BRACE) {
      const nameEnd = byteAt(at) === QUOTE ? stringEnd(scanner, at) : fail(scanner, JSON_INVALID, at);
      if (!nameEnd) return 0;
      out = copyWide(out, at, nameEnd - at);
      store<u8>(out++, COLON);
      at = skipPast(scanner, nameEnd, COLON);
      if (!at) return 0;
    }
    const first = byteAt(at);
    if (opensNested(first)) {
      store<u8>(out++, first);
      store<u8>(++top, first + TO_CLOSING);
      at = skipBlanks(at + 1);
      if (byteAt(at) !== first + TO_CLOSING) continue;
    } else {
      const end = scalarEnd(scanner, at);
      if (!end) return 0;
      out = copyWide(out, at, end - at);
      at = skipBlanks(end);
    }
    for (; byteAt(at) === byteAt(top); at = skipBlanks(at + 1)) {
      store<u8>(out++, byteAt(top--));
      if (top > bottom) continue;
      scanner.written = out;
      return at + 1;
    }
    store<u8>(out++, COMMA);
    at = skipPast(scanner, at, COMMA);
    if (!at) return 0;
  }
}

/** A bracket differs from a brace as a capital letter does from a small one. */
export function opensNested(byte: i32): boolean {
  return (byte | CASE_BIT) === OPEN_BRACE;
}

export function copyJsonValue(scanner: JsonScanner, at: usize, out: usize): usize {
  const first = byteAt(at);
  if (first === QUOTE) return copyString(scanner, at, out);
  return opensNested(first) ? copyNested(scanner, at, out) : copyScalar(scanner, at, out);
}

// Finds where JSON's tokens end, by the grammar of RFC 8259. Each function returns 0 for an invalid token.

import { byteAt, CASE_BIT, inRange, splat, VECTOR } from "../common/bytes";
import { JSON_INVALID, MINUS, POINT, ZERO } from "../json-layout";
import { BACKSLASH, CR, QUOTE, SPACE, TAB } from "../layout";
import { fail, JsonScanner } from "./scanner";

export { COLON, MINUS, POINT, ZERO } from "../json-layout";

export const PLUS = 43;
export const SLASH = 47;
export const LETTER_A = 97;
export const LETTER_E = 101;
export const LETTER_U = 117;
/** The bytes of `\u0000`. */
export const UNICODE_ESCAPE: usize = 6;

// The first four letters of each literal, as a word.
export const TRUE_WORD: u32 = 0x65757274;
export const FALSE_WORD: u32 = 0x736c6166;
export const NULL_WORD: u32 = 0x6c6c756e;

/** Skips the white space within a line. */
export function skipBlanks(at: usize): usize {
  for (let byte = byteAt(at); byte <= SPACE && (byte === SPACE || byte === TAB || byte === CR); ) byte = byteAt(++at);
  return at;
}

export function isDigit(byte: i32): boolean {
  return u32(byte - ZERO) < 10;
}

export function skipDigits(at: usize): usize {
  while (true) {
    const others = i8x16.bitmask(inRange(v128.load(at), ZERO, ZERO + 9)) ^ 0xffff;
    if (others) return at + usize(ctz(others));
    at += VECTOR;
  }
}

export function numberEnd(at: usize): usize {
  if (byteAt(at) === MINUS) at++;
  let end = skipDigits(at);
  if (end === at || (byteAt(at) === ZERO && end > at + 1)) return 0;
  if (byteAt(end) === POINT) {
    at = end + 1;
    end = skipDigits(at);
    if (end === at) return 0;
  }
  if ((byteAt(end) | CASE_BIT) !== LETTER_E) return end;
  end++;
  if (byteAt(end) === PLUS || byteAt(end) === MINUS) end++;
  return isDigit(byteAt(end)) ? skipDigits(end) : 0;
}

/** Selects the bytes that a string cannot hold without an escape: quotes, backslashes and control characters. */
export function specialBytes(bytes: v128): v128 {
  // Flipping this bit puts the quote directly after the control characters, so that one comparison finds both.
  const quoteOrControl = i8x16.le_u(v128.xor(bytes, splat(QUOTE ^ SPACE)), splat(SPACE));
  return v128.or(quoteOrControl, i8x16.eq(bytes, splat(BACKSLASH)));
}

/** The character that a backslash and this letter stand for, or 0. */
export function unescaped(letter: i32): i32 {
  if (letter === QUOTE || letter === BACKSLASH || letter === SLASH) return letter;
  const escapes = i8x16.bitmask(i8x16.eq(escapeLetters(), splat(letter)));
  return letter && escapes ? ctz(escapes) : 0;
}

/** For each of the first 16 characters, the letter of its short escape, or 0. They are b, t, n, f and r. */
export function escapeLetters(): v128 {
  return i8x16(0, 0, 0, 0, 0, 0, 0, 0, 98, 116, 110, 0, 102, 114, 0, 0);
}

/** The UTF-16 unit that `\uXXXX` at `at` stands for, or -1 if something else is there. */
export function escapedUnit(at: usize): i32 {
  if (byteAt(at) !== BACKSLASH || byteAt(at + 1) !== LETTER_U) return -1;
  let unit = 0;
  for (let digit = at + 2; digit < at + UNICODE_ESCAPE; digit++) {
    const byte = byteAt(digit);
    const letter = (byte | CASE_BIT) - LETTER_A;
    if (!isDigit(byte) && u32(letter) >= 6) return -1;
    unit = 16 * unit + (isDigit(byte) ? byte - ZERO : 10 + letter);
  }
  return unit;
}

/** `at` is the opening quote. */
export function stringEnd(scanner: JsonScanner, at: usize): usize {
  at++;
  while (true) {
    const special = i8x16.bitmask(specialBytes(v128.load(at)));
    if (!special) {
      at += VECTOR;
      continue;
    }
    at += usize(ctz(special));
    if (byteAt(at) === QUOTE) return at + 1;
    if (byteAt(at) === BACKSLASH && unescaped(byteAt(at + 1))) at += 2;
    else if (escapedUnit(at) >= 0) at += UNICODE_ESCAPE;
    else return fail(scanner, JSON_INVALID, at);
  }
}

/** The end of a string, a number, or a literal. */
export function scalarEnd(scanner: JsonScanner, at: usize): usize {
  if (byteAt(at) === QUOTE) return stringEnd(scanner, at);
  const word = load<u32>(at);
  if (word === TRUE_WORD || word === NULL_WORD) return at + 4;
  if (word === FALSE_WORD && byteAt(at + 4) === LETTER_E) return at + 5;
  return numberEnd(at) || fail(scanner, JSON_INVALID, at);
}

/** Skips blanks, the byte `wanted`, and the blanks after it. */
export function skipPast(scanner: JsonScanner, at: usize, wanted: i32): usize {
  at = skipBlanks(at);
  return byteAt(at) === wanted ? skipBlanks(at + 1) : fail(scanner, JSON_INVALID, at);
}

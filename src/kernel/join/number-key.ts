// Encodes a decimal number so that equal values have equal bytes, and the bytes sort as the values do:
//
//   | sign | power of ten, 4 big-endian bytes | digits without leading or trailing zeros |
//
// A negative number has its power and digits inverted and a last byte of 255, so that longer ones come first.

import { byteAt, CASE_BIT, inRange, VECTOR } from "../common/bytes";
import { NUMBER_NEGATIVE, NUMBER_POSITIVE, NUMBER_POWER_BIAS, NUMBER_ZERO } from "../join-layout";

const DIGITS_OFFSET: usize = 5;
const LARGEST_EXPONENT = 99999999;

const DIGIT_0 = 48;
const DIGIT_9 = 57;
const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const LOWER_E = 101;

function isDigit(at: usize, end: usize): boolean {
  return at < end && u32(byteAt(at) - DIGIT_0) < 10;
}

function skipSign(at: usize, end: usize): usize {
  return at + usize(at < end && (byteAt(at) === PLUS || byteAt(at) === MINUS));
}

function writeHead(out: usize, power: i32, invert: i32): void {
  store<u8>(out, invert ? NUMBER_NEGATIVE : NUMBER_POSITIVE);
  store<i32>(out + 1, bswap<i32>((power + NUMBER_POWER_BIAS) ^ invert));
}

/** The fast path, for a number that is 1 to 16 digits and not zero. Returns 0 for any other. */
function writeDigits(out: usize, start: usize, size: usize): usize {
  const bytes = v128.load(start);
  const inText = (1 << i32(size)) - 1;
  const nonZero = i8x16.bitmask(inRange(bytes, DIGIT_0 + 1, DIGIT_9)) & inText;
  if (size > VECTOR || !nonZero || ~i8x16.bitmask(inRange(bytes, DIGIT_0, DIGIT_9)) & inText) return 0;
  const zeros = ctz(nonZero);
  writeHead(out, i32(size) - zeros, 0);
  v128.store(out + DIGITS_OFFSET, v128.load(start + usize(zeros)));
  return out + DIGITS_OFFSET + usize(32 - clz(nonZero) - zeros);
}

/** Returns where the encoding ends, or 0 if [start, end) is not a number such as -12, 0.50, .5 or 1e3. */
export function writeNumber(out: usize, start: usize, end: usize): usize {
  const written = writeDigits(out, start, end - start);
  if (written) return written;
  const invert = byteAt(start) === MINUS ? -1 : 0;
  const digits = out + DIGITS_OFFSET;
  let next = digits;
  let significantEnd = digits;
  let power = 0;
  let hasPoint = false;
  let hasDigit = false;
  let at = skipSign(start, end);
  for (; isDigit(at, end) || (at < end && byteAt(at) === POINT && !hasPoint); at++) {
    const byte = byteAt(at);
    if (byte === POINT) hasPoint = true;
    else {
      hasDigit = true;
      if (byte !== DIGIT_0 || next > digits) {
        store<u8>(next++, byte ^ invert);
        if (byte !== DIGIT_0) significantEnd = next;
        if (!hasPoint) power++;
      } else if (hasPoint) power--;
    }
  }
  if (at < end && (byteAt(at) | CASE_BIT) === LOWER_E && isDigit(skipSign(at + 1, end), end)) {
    const sign = byteAt(at + 1) === MINUS ? -1 : 1;
    let exponent = 0;
    for (at = skipSign(at + 1, end); isDigit(at, end) && exponent <= LARGEST_EXPONENT / 10; at++) {
      exponent = exponent * 10 + byteAt(at) - DIGIT_0;
    }
    power += sign * exponent;
  }
  if (!hasDigit || at < end) return 0;

  if (significantEnd === digits) {
    store<u8>(out, NUMBER_ZERO);
    return out + 1;
  }
  writeHead(out, power, invert);
  store<u8>(significantEnd, invert);
  return significantEnd + usize(invert & 1);
}

// Reads the usual spellings of numbers, booleans and dates. Any other text, valid or not, is left to
// format/parquet/write/parse-value.ts, which defines what is valid.
import { byteAt, CASE_BIT, firstBytes, splat, VECTOR } from "../common/bytes";
import { keyEnd } from "../common/keys";
import { KEY_BYTES, SPACE } from "../layout";
import {
  GREATEST_POWER,
  PARSE_BOOLEAN,
  PARSE_DATE,
  PARSE_FLOAT,
  PARSE_SCALED,
  PARSE_SCALED_BYTES,
  PARSE_TIMESTAMP,
  PARSE_UUID,
} from "../parquet-write-layout";

const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
const LETTER_E = 0x65;
/** "true" and "fals", lowest byte first. */
const TRUE = 0x65757274;
const FALS = 0x736c6166;
/** This many digits always fit in 64 bits. */
const MOST_DIGITS = 19;
const LARGEST_EXACT_INTEGER: u64 = u64(1) << 53;
/** A double holds the powers of ten up to this one exactly. */
const LAST_EXACT_POWER = 22;
const POWER_BYTES: usize = 16;
const UUID_SIZE: usize = 36;
const DATE_SIZE: usize = 10;
const TIMESTAMP_SIZE: usize = 19;
const DAY_SECONDS: i64 = 86400;
/** From 1 March of the year -400 to 1 January 1970. */
const DAYS_BEFORE_EPOCH = 719468 + 146097;
const NOT_A_DATE = i32.MIN_VALUE;

@unmanaged
export class TextParser {
  /** A PARSE_ constant. */
  spelling: i32;
  /** The bytes of a value. */
  width: usize;
  /** The digits after the point, of a decimal or of a timestamp's seconds. */
  scale: i32;
  /** The greatest magnitude of a scaled number, or of a timestamp's seconds. It is below 2 to the 63. */
  limit: u64;
  isSigned: boolean;
  isUtc: boolean;
  /** The entry for 1 in a table of the powers of ten. Each entry is two doubles: the nearest, and what that lacks. */
  powers: usize;
  /** Where the next value goes. */
  out: usize;
  /** What `readNumber` found: all digits as one number, and how many of them follow the point. */
  digits: u64;
  fraction: i32;
}

function digitAt(at: usize): u32 {
  return u32(byteAt(at) - ZERO);
}

/** The number whose 16 digits are the bytes of a vector. Each step joins neighbours into numbers twice as long. */
function joinDigits(digits: v128): u64 {
  const twos = i16x8.shr_u(i16x8.mul(digits, i16x8.splat((10 << 8) | 1)), 8);
  const fours = i32x4.dot_i16x8_s(twos, i32x4.splat((1 << 16) | 100));
  const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), i32x4.splat((1 << 16) | 10_000));
  return u64(u32(i32x4.extract_lane(eights, 0))) * 100_000_000 + u64(u32(i32x4.extract_lane(eights, 1)));
}

/** `readNumber` for a text that fits the vector that ends where it does. */
function readShortNumber(parser: TextParser, size: usize, end: usize): i32 {
  let bytes = v128.load(end - VECTOR);
  const points = i8x16.bitmask(i8x16.eq(bytes, splat(POINT))) >> i32(VECTOR - size);
  let fraction: usize = 0;
  if (points) {
    // The digits before the point move up into its place.
    fraction = --size - usize(ctz(points));
    bytes = v128.bitselect(v128.load(end - VECTOR - 1), bytes, firstBytes(VECTOR - fraction));
  }
  const digits = v128.andnot(i8x16.sub(bytes, splat(ZERO)), firstBytes(VECTOR - size));
  if (v128.any_true(i8x16.sub_sat_u(digits, splat(9)))) return 0;
  parser.digits = joinDigits(digits);
  parser.fraction = i32(fraction);
  return i32(size);
}

/** Reads digits with at most one point among them. Returns how many there were, or 0 if anything else is there. */
function readNumber(parser: TextParser, start: usize, end: usize): i32 {
  return end - start <= VECTOR
    ? inline.always(readShortNumber(parser, end - start, end))
    : readLongNumber(parser, start, end);
}

export function readLongNumber(parser: TextParser, start: usize, end: usize): i32 {
  let digits: u64 = 0;
  let point: usize = 0;
  for (let at = start; at < end; at++) {
    const digit = digitAt(at);
    if (digit <= 9) digits = digits * 10 + digit;
    else if (byteAt(at) === POINT && !point) point = at;
    else return 0;
  }
  parser.digits = digits;
  parser.fraction = point ? i32(end - point) - 1 : 0;
  return i32(end - start) - i32(point !== 0);
}

function powerOfTen(parser: TextParser, exponent: i32): f64 {
  return load<f64>(parser.powers + usize(exponent) * POWER_BYTES);
}

function parseScaled(parser: TextParser, at: usize, end: usize, out: usize): boolean {
  const isNegative = byteAt(at) === MINUS && parser.isSigned;
  const count = inline.always(readNumber(parser, at + usize(isNegative), end));
  const missing = parser.scale - parser.fraction;
  if (count <= 0 || missing < 0 || count + missing > MOST_DIGITS) return false;
  const magnitude = missing ? parser.digits * u64(powerOfTen(parser, missing)) : parser.digits;
  if (magnitude > parser.limit) return false;
  let value = isNegative ? -i64(magnitude) : i64(magnitude);
  if (parser.spelling === PARSE_SCALED) store<i64>(out, value);
  else {
    for (let byte = out + parser.width; byte > out; value >>= 8) store<u8>(--byte, u8(value));
  }
  return true;
}

/** The 26 highest bits of a double's 53, so that products of such halves are exact. */
function highHalf(value: f64): f64 {
  const spread = value * f64((1 << 27) + 1);
  return spread - (spread - value);
}

/**
 * Multiplies by a power of ten in about 100 bits: Dekker's product finds the error of the first product exactly.
 * Returns Infinity if the result is too close to halfway between two doubles.
 */
function scaleLong(parser: TextParser, digits: u64, exponent: i32): f64 {
  const rounded = f64(digits);
  const power = powerOfTen(parser, exponent);
  const product = rounded * power;
  const a = highHalf(rounded);
  const b = highHalf(power);
  const productError = a * b - product + a * (power - b) + (rounded - a) * b + (rounded - a) * (power - b);
  const powerError = load<f64>(parser.powers + usize(exponent) * POWER_BYTES, 8);
  const correction = productError + rounded * powerError + f64(i64(digits - u64(rounded))) * power;
  const margin = product * 1e-24;
  const result = product + (correction - margin);
  return result === product + (correction + margin) ? result : Infinity;
}

/** Where an exponent such as `e-7` or `e+21` starts, or `end`. */
function exponentStart(start: usize, end: usize): usize {
  for (let at = end - 3; at > start && at + 4 >= end; at--)
    if (byteAt(at) === LETTER_E && (byteAt(at + 1) === MINUS || byteAt(at + 1) === PLUS)) return at;
  return end;
}

function parseFloating(parser: TextParser, at: usize, textEnd: usize, out: usize): boolean {
  const isNegative = byteAt(at) === MINUS;
  at += usize(isNegative);
  let exponent = 0;
  let count = inline.always(readNumber(parser, at, textEnd));
  if (count <= 0) {
    const end = exponentStart(at, textEnd);
    if (end === textEnd || readNumber(parser, end + 2, textEnd) !== i32(textEnd - end) - 2) return false;
    exponent = byteAt(end + 1) === MINUS ? -i32(parser.digits) : i32(parser.digits);
    count = readNumber(parser, at, end);
  }
  exponent -= parser.fraction;
  if (count <= 0 || exponent < -GREATEST_POWER) return false;
  for (; count > MOST_DIGITS && (byteAt(at) === ZERO || byteAt(at) === POINT); at++) count -= i32(byteAt(at) === ZERO);
  if (count > MOST_DIGITS) return false;
  const digits = parser.digits;
  const isExact = digits <= LARGEST_EXACT_INTEGER && exponent <= 0 && exponent >= -LAST_EXACT_POWER;
  let value = isExact ? f64(i64(digits)) / powerOfTen(parser, -exponent) : scaleLong(parser, digits, exponent);
  if (value === Infinity) return false;
  if (isNegative) value = -value;
  if (parser.width === 8) store<f64>(out, value);
  else store<f32>(out, f32(value));
  return true;
}

/** The value of a hexadecimal digit, which is not checked. */
export function hexDigit(at: usize): i32 {
  return (byteAt(at) & 15) + 9 * (byteAt(at) >> 6);
}

/** Only a reader writes a UUID's text, so its size is check enough. */
function parseUuid(at: usize, end: usize, out: usize): boolean {
  if (end - at !== UUID_SIZE) return false;
  for (let byte: usize = 0; byte < 16; byte++) {
    at += usize(byteAt(at) === MINUS);
    store<u8>(out + byte, hexDigit(at) * 16 + hexDigit(at + 1));
    at += 2;
  }
  return true;
}

/** Two digits as a number, which is over 9999 if they are not digits. */
function pairAt(at: usize): i32 {
  return digitAt(at) <= 9 && digitAt(at + 1) <= 9 ? digitAt(at) * 10 + digitAt(at + 1) : 10000;
}

/** The days from 1970 to YYYY-MM-DD. The 29th of February is left to the caller, as if it were not a date. */
function daysAt(at: usize): i32 {
  const year = pairAt(at) * 100 + pairAt(at + 2);
  const month = pairAt(at + 5);
  const day = pairAt(at + 8);
  if (byteAt(at + 4) !== MINUS || byteAt(at + 7) !== MINUS || year > 9999 || month < 1 || month > 12) return NOT_A_DATE;
  const lastDay = month === 2 ? 28 : 30 + ((month + (month >> 3)) & 1);
  if (day < 1 || day > lastDay) return NOT_A_DATE;
  // Years are counted from March, so that a leap day ends its year.
  const years = u32(year + 400 - i32(month <= 2));
  const dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
  return years * 365 + years / 4 - years / 100 + years / 400 + dayOfYear - DAYS_BEFORE_EPOCH;
}

function parseTimestamp(parser: TextParser, at: usize, end: usize, out: usize): boolean {
  if (end - at < TIMESTAMP_SIZE + usize(parser.isUtc)) return false;
  if (parser.isUtc && byteAt(--end) !== LETTER_Z) return false;
  const days = daysAt(at);
  const time = at + DATE_SIZE + 1;
  const hours = pairAt(time);
  const minutes = pairAt(time + 3);
  const seconds = pairAt(time + 6);
  if (days === NOT_A_DATE || hours > 23 || minutes > 59 || seconds > 59) return false;
  if (byteAt(time - 1) !== LETTER_T && byteAt(time - 1) !== SPACE) return false;
  if (byteAt(time + 2) !== COLON || byteAt(time + 5) !== COLON) return false;
  const total = i64(days) * DAY_SECONDS + i64(hours * 3600 + minutes * 60 + seconds);
  let value = total * i64(powerOfTen(parser, parser.scale));
  const point = at + TIMESTAMP_SIZE;
  if (point < end) {
    if (byteAt(point) !== POINT || readNumber(parser, point, end) <= 0 || parser.fraction > parser.scale) return false;
    value += parser.digits * i64(powerOfTen(parser, parser.scale - parser.fraction));
  }
  store<i64>(out, value);
  return u64(abs(total)) <= parser.limit;
}

function parseBoolean(at: usize, end: usize, out: usize): boolean {
  const start = load<u32>(at) | (CASE_BIT * 0x01010101);
  const isTrue = end - at === 4 && start === TRUE;
  store<u8>(out, u8(isTrue));
  return isTrue || (end - at === 5 && start === FALS && (byteAt(at + 4) | CASE_BIT) === LETTER_E);
}

function parseText(parser: TextParser, at: usize, end: usize, out: usize): boolean {
  switch (parser.spelling) {
    case PARSE_SCALED:
    case PARSE_SCALED_BYTES:
      return parseScaled(parser, at, end, out);
    case PARSE_FLOAT:
      return parseFloating(parser, at, end, out);
    case PARSE_TIMESTAMP:
      return parseTimestamp(parser, at, end, out);
    case PARSE_BOOLEAN:
      return parseBoolean(at, end, out);
    case PARSE_UUID:
      return parseUuid(at, end, out);
    case PARSE_DATE:
      store<i32>(out, daysAt(at));
      return end - at === DATE_SIZE && load<i32>(out) !== NOT_A_DATE;
    default:
      return false;
  }
}

/** Appends the values of the texts in [at, end) at `parser.out`. Returns the first text that it leaves, or `end`. */
export function parseTexts(parser: TextParser, at: usize, end: usize): usize {
  let out = parser.out;
  for (; at < end && parseText(parser, at + KEY_BYTES, keyEnd(at), out); at = keyEnd(at)) out += parser.width;
  parser.out = out;
  return at;
}

// Writes dates, times and intervals in ISO 8601. Each function returns the end of its text.
import { byteAt } from "../common/bytes";
import { COLON, MINUS, PLUS, POINT, ZERO } from "../json/tokens";
import { put, writePadded, writeUnsigned } from "./number-text";

const LETTER_D = 0x44;
const LETTER_M = 0x4d;
const LETTER_P = 0x50;
const LETTER_S = 0x53;
const LETTER_T = 0x54;

export const SECONDS_PER_DAY: i64 = 86_400;
/** The calendar repeats after an era of 400 years. */
const DAYS_PER_ERA: i64 = 146_097;
/** From 0000-03-01 to 1970-01-01. Years are counted from March, so that a leap day is the last of its year. */
const DAYS_BEFORE_1970: i64 = 719_468;

function floorDivide(value: i64, divisor: i64): i64 {
  const quotient = value / divisor;
  return quotient - i64(quotient * divisor > value);
}

function writeYear(out: usize, year: i64): usize {
  if (u64(year) <= 9999) return writePadded(out, u32(year), 4);
  out = put(out, year < 0 ? MINUS : PLUS);
  return abs(year) <= 999_999 ? writePadded(out, u32(abs(year)), 6) : writeUnsigned(out, u64(abs(year)));
}

/** `days` count from 1970-01-01. This is Howard Hinnant's `civil_from_days`. */
export function writeDate(out: usize, days: i64): usize {
  const era = floorDivide(days + DAYS_BEFORE_1970, DAYS_PER_ERA);
  const dayOfEra = u32(days + DAYS_BEFORE_1970 - era * DAYS_PER_ERA);
  const yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36_524 - dayOfEra / 146_096) / 365;
  const dayOfYear = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
  const monthFromMarch = (5 * dayOfYear + 2) / 153;
  const month = monthFromMarch < 10 ? monthFromMarch + 3 : monthFromMarch - 9;
  out = writeYear(out, era * 400 + i64(yearOfEra) + i64(month <= 2));
  out = writePadded(put(out, MINUS), month, 2);
  return writePadded(put(out, MINUS), dayOfYear - (153 * monthFromMarch + 2) / 5 + 1, 2);
}

function writeFraction(out: usize, ticks: u64, ticksPerSecond: u64): usize {
  if (ticks === 0) return out;
  // The added second keeps the leading zeros, and its digit makes way for the point.
  let end = writeUnsigned(out, ticksPerSecond + ticks);
  put(out, POINT);
  while (byteAt(end - 1) === ZERO) end--;
  return end;
}

export function writeTime(out: usize, ticks: u64, ticksPerSecond: u64): usize {
  const seconds = u32(ticks / ticksPerSecond);
  out = put(writePadded(out, seconds / 3600, 2), COLON);
  out = put(writePadded(out, (seconds / 60) % 60, 2), COLON);
  return writeFraction(writePadded(out, seconds % 60, 2), ticks - u64(seconds) * ticksPerSecond, ticksPerSecond);
}

/** Writes the moment that is `ticks` after the start of a day. */
export function writeTimestamp(out: usize, day: i64, ticks: i64, ticksPerSecond: i64): usize {
  const ticksPerDay = ticksPerSecond * SECONDS_PER_DAY;
  const days = floorDivide(ticks, ticksPerDay);
  return writeTime(put(writeDate(out, day + days), LETTER_T), u64(ticks - days * ticksPerDay), u64(ticksPerSecond));
}

/** At `at` are three words: months, days and milliseconds. */
export function writeInterval(out: usize, at: usize): usize {
  out = put(writeUnsigned(put(out, LETTER_P), u64(load<u32>(at))), LETTER_M);
  out = put(put(writeUnsigned(out, u64(load<u32>(at, 4))), LETTER_D), LETTER_T);
  const milliseconds = u64(load<u32>(at, 8));
  return put(writeFraction(writeUnsigned(out, milliseconds / 1000), milliseconds % 1000, 1000), LETTER_S);
}

const JULIAN_DAY_OF_1970: i64 = 2_440_588;
const NANOSECONDS: i64 = 1_000_000_000;
/** 2^64 microseconds, as days and nanoseconds. */
const WRAP_DAYS: i64 = 213_503_982;
const WRAP_NANOSECONDS: i64 = 28_909_551_616_000;

/** At `at` are 64 bits of nanoseconds and a Julian day. */
export function writeInt96(out: usize, at: usize): usize {
  const day = i64(load<i32>(at, 8)) - JULIAN_DAY_OF_1970;
  // Spark counts microseconds in 64 bits, and its latest moments wrap around when it adds the Julian day.
  const wraps = i64(day < -WRAP_DAYS / 2 && load<i64>(at) <= 0);
  return writeTimestamp(out, day + wraps * WRAP_DAYS, load<i64>(at) + wraps * WRAP_NANOSECONDS, NANOSECONDS);
}

/** At `at` are 96 bits of ticks. Returns 0 if their seconds do not fit in 62 bits. */
export function writeWideTimestamp(out: usize, at: usize, ticksPerSecond: i64): usize {
  const highSeconds = floorDivide(load<i64>(at, 4), ticksPerSecond);
  if (abs(highSeconds) >= 1 << 30) return 0;
  const rest = ((load<i64>(at, 4) - highSeconds * ticksPerSecond) << 32) | i64(load<u32>(at));
  const day = (highSeconds << 32) / SECONDS_PER_DAY;
  return writeTimestamp(out, day, ((highSeconds << 32) % SECONDS_PER_DAY) * ticksPerSecond + rest, ticksPerSecond);
}

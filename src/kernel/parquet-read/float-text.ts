// Writes the fewest digits that read back as the same float, by Raffaello Giulietti's method, "The Schubfach way to
// render doubles". The digits are laid out as JavaScript does it.

import { LETTER_E, MINUS, PLUS, ZERO } from "../json/tokens";
import { LEAST_POWER, POWER_BYTES } from "../parquet-read-layout";
import { EIGHT_DIGITS, insertPoint, put, writeEightDecimals, writeUnsigned } from "./number-text";

/** Numbers from 10^-6 up to below 10^21 are written without an exponent. */
const LEAST_PLAIN_EXPONENT = -6;
const GREATEST_PLAIN_EXPONENT = 20;
const LOW_HALF: u64 = 0xffffffff;

/** The high 64 bits of a product. */
function multiplyHigh(a: u64, b: u64): u64 {
  const middle = (a >> 32) * (b & LOW_HALF) + (((a & LOW_HALF) * (b & LOW_HALF)) >> 32);
  const carry = ((a & LOW_HALF) * (b >> 32) + (middle & LOW_HALF)) >> 32;
  return (a >> 32) * (b >> 32) + (middle >> 32) + carry;
}

/** The high 64 bits of a product with 128 bits of the table, made odd if they are not exact. */
function scaleToOdd(power: usize, value: u64): u64 {
  const high = load<u64>(power, 8);
  const part = high * value;
  const middle = part + multiplyHigh(load<u64>(power), value);
  return (multiplyHigh(high, value) + u64(middle < part)) | u64(middle > 1);
}

/** Writes `digits` times 10^`exponent`. */
function writeDecimal(out: usize, digits: u64, exponent: i32): usize {
  if (digits % 10 === 0) {
    for (; digits % 100_000_000 === 0; exponent += 8) digits /= 100_000_000;
    for (; digits % 100 === 0; exponent += 2) digits /= 100;
    for (; digits % 10 === 0; exponent++) digits /= 10;
  }
  let end = writeUnsigned(out, digits);
  const decimals = end - out - 1;
  const leading = exponent + i32(decimals);
  if (leading < LEAST_PLAIN_EXPONENT || leading > GREATEST_PLAIN_EXPONENT) {
    end = put(put(insertPoint(out, end, decimals), LETTER_E), leading < 0 ? MINUS : PLUS);
    return writeUnsigned(end, u64(abs(leading)));
  }
  if (exponent < 0) return insertPoint(out, end, usize(-exponent));
  for (; exponent > 0; exponent--) end = put(end, ZERO);
  return end;
}

/** Writes `significand` times 2^`exponent`. With `isUneven`, the next float below is half as far as the one above. */
function writeShortest(out: usize, significand: u64, exponent: i32, isUneven: boolean, powers: usize): usize {
  // These multiply by log10(2), log10(3/4) and log2(10).
  const decimalExponent = (exponent * 1_262_611 - (isUneven ? 524_031 : 0)) >> 22;
  const shift = u64(exponent + ((-decimalExponent * 1_741_647) >> 19) + 1);
  const power = powers + usize((-decimalExponent - LEAST_POWER) * POWER_BYTES);
  // The value, and the bounds of all that rounds to it, in quarters of 10^decimalExponent.
  const value = scaleToOdd(power, (4 * significand) << shift);
  const lower = scaleToOdd(power, (4 * significand - 2 + u64(isUneven)) << shift) + (significand & 1);
  const upper = scaleToOdd(power, (4 * significand + 2) << shift) - (significand & 1);

  const below = value >> 2;
  const tens = below / 10;
  const fitsTenAbove = 40 * tens + 40 <= upper;
  const fitsTenBelow = lower <= 40 * tens;
  if (tens > 0 && fitsTenBelow !== fitsTenAbove)
    return writeDecimal(out, tens + u64(fitsTenAbove), decimalExponent + 1);
  const fitsAbove = 4 * below + 4 <= upper;
  const fitsBelow = lower <= 4 * below;
  const isAboveNearer = value + (below & 1) > 4 * below + 2;
  return writeDecimal(out, below + u64(fitsBelow !== fitsAbove ? fitsAbove : isAboveNearer), decimalExponent);
}

// These spell their names in ASCII, the first letter lowest.
const NAN: u32 = 0x4e614e;
const INFINITY: u64 = (u64(0x7974696e) << 32) | 0x69666e49;

/** Writes the float of 2, 4 or 8 bytes at `at`. `powers` is the table that parquet-read-layout.ts describes. */
export function writeAnyFloat(out: usize, at: usize, size: usize, powers: usize): usize {
  const fractionBits: u64 = size === 8 ? 52 : size === 4 ? 23 : 10;
  const signBit = 8 * u64(size) - 1;
  const greatestExponent = (1 << i32(signBit - fractionBits)) - 1;
  const bits = load<u64>(at);
  const fraction = bits & ((u64(1) << fractionBits) - 1);
  const exponent = i32(bits >> fractionBits) & greatestExponent;
  if (exponent === greatestExponent && fraction !== 0) {
    store<u32>(out, NAN);
    return out + 3;
  }
  put(out, MINUS);
  out += usize((bits >> signBit) & 1);
  if (exponent === greatestExponent) {
    store<u64>(out, INFINITY);
    return out + 8;
  }
  if (exponent === 0 && fraction === 0) return put(out, ZERO);
  const significand = fraction | (u64(exponent > 0) << fractionBits);
  const bias = (greatestExponent >> 1) + i32(fractionBits);
  return writeShortest(out, significand, max(exponent, 1) - bias, fraction === 0 && exponent > 1, powers);
}

/** Doubles in this range have no exponent, and at most 15 digits up to their eighth decimal. */
const LEAST_SHORT: f64 = 1e-6;
const GREATEST_SHORT: f64 = 1e7;

/** Adding this to a smaller double rounds it to a whole number, which is then the sum's lowest 52 bits. */
const ROUNDER: f64 = 4_503_599_627_370_496;

/**
 * Most doubles were once short decimals. If 15 digits read back the same, no other 15 do, so they need no search.
 * Returns 0 for any other double.
 */
export function writeShortDouble(out: usize, value: f64): usize {
  const magnitude = abs(value);
  const rounded = magnitude * f64(EIGHT_DIGITS) + ROUNDER;
  if (!(magnitude >= LEAST_SHORT)) return 0;
  if (magnitude >= GREATEST_SHORT) return 0;
  if ((rounded - ROUNDER) / f64(EIGHT_DIGITS) !== magnitude) return 0;
  put(out, MINUS);
  return inline.always(
    writeEightDecimals(out + usize(value < 0), reinterpret<u64>(rounded) - reinterpret<u64>(ROUNDER)),
  );
}

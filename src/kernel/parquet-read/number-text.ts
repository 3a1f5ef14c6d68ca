// Writes integers and decimals. Each function returns the end of its text, and may overwrite a vector after it.
import { byteAt, VECTOR } from "../common/bytes";
import { MINUS, POINT, ZERO } from "../json/tokens";
import { SCRATCH_ADDRESS } from "../layout";

const EIGHT_ZEROS: u64 = (u64(0x30303030) << 32) | 0x30303030;
export const EIGHT_DIGITS: u64 = 100_000_000;

export function put(out: usize, char: i32): usize {
  store<u8>(out, u8(char));
  return out + 1;
}

/** The eight digits of a number below 10^8, one in each byte. It halves the number three times, all parts at once. */
function digitsOf(value: u32): u64 {
  const fours = u64(value / 10_000) | (u64(value % 10_000) << 32);
  const hundreds = ((fours * 10_486) >> 20) & 0x0000007f0000007f;
  const twos = ((fours - 100 * hundreds) << 16) | hundreds;
  const tens = ((twos * 103) >> 10) & 0x000f000f000f000f;
  return ((twos - 10 * tens) << 8) | tens;
}

/** Writes exactly `count` digits, up to 8. */
export function writePadded(out: usize, value: u32, count: usize): usize {
  store<u64>(out, (digitsOf(value) | EIGHT_ZEROS) >> (64 - 8 * u64(count)));
  return out + count;
}

/** Writes a point and the result of `digitsOf`, without trailing zeros. Writes nothing for 0. */
function writeFraction(out: usize, digits: u64): usize {
  store<u64>(put(out, POINT), digits | EIGHT_ZEROS);
  return select(out, out + 9 - usize(clz(digits) >> 3), digits === 0);
}

/** Writes the result of `digitsOf`, without leading zeros. */
function writeDigits(out: usize, digits: u64): usize {
  // The last digit stays even if it is 0.
  const zeroBits = ctz(digits | (u64(1) << 56)) & 56;
  store<u64>(out, (digits | EIGHT_ZEROS) >> zeroBits);
  return out + 8 - usize(zeroBits >> 3);
}

/** The 16 digits of two numbers below 10^8, one in each byte. It is `digitsOf` for both at once. */
function digitsOfBoth(first: u32, second: u32): v128 {
  const eights = i32x4.replace_lane(i32x4.splat(first), 1, second);
  const upper = i64x2.shr_u(i64x2.extmul_low_i32x4_u(eights, i32x4.splat(109_951_163)), 40);
  const lower = i32x4.sub(i64x2.extend_low_i32x4_u(eights), i32x4.mul(upper, i32x4.splat(10_000)));
  const fours = v128.or(upper, i64x2.shl(lower, 32));
  const hundreds = i32x4.shr_u(i32x4.dot_i16x8_s(fours, i32x4.splat(10_486)), 20);
  const twos = v128.or(hundreds, i32x4.shl(i16x8.sub(fours, i16x8.mul(hundreds, i16x8.splat(100))), 16));
  const tens = i16x8.shr_u(i16x8.mul(twos, i16x8.splat(103)), 10);
  return v128.or(tens, i16x8.shl(i16x8.sub(twos, i16x8.mul(tens, i16x8.splat(10))), 8));
}

/** Writes `value` / 10^8, which is below 10^8, without trailing zeros. */
export function writeEightDecimals(out: usize, value: u64): usize {
  const whole = value / EIGHT_DIGITS;
  const digits = digitsOfBoth(u32(whole), u32(value - whole * EIGHT_DIGITS));
  const decimals = u64(i64x2.extract_lane(digits, 1));
  return writeFraction(writeDigits(out, u64(i64x2.extract_lane(digits, 0))), decimals);
}

export function writeShort(out: usize, value: u32): usize {
  return writeDigits(out, digitsOf(value));
}

export function writeUnsigned(out: usize, value: u64): usize {
  if (value < EIGHT_DIGITS) return writeShort(out, u32(value));
  const high = value / EIGHT_DIGITS;
  if (high < EIGHT_DIGITS) out = writeShort(out, u32(high));
  else out = writePadded(writeShort(out, u32(high / EIGHT_DIGITS)), u32(high % EIGHT_DIGITS), 8);
  return writePadded(out, u32(value - high * EIGHT_DIGITS), 8);
}

/** Puts a point before the last `scale` digits, with zeros in front if there are too few. */
export function insertPoint(start: usize, end: usize, scale: usize): usize {
  if (scale === 0) return end;
  const digits = end - start;
  if (digits <= scale) {
    const zeros = scale + 1 - digits;
    memory.copy(start + zeros, start, digits);
    memory.fill(start, u8(ZERO), zeros);
    end += zeros;
  }
  const point = end - scale;
  if (scale <= VECTOR) v128.store(point + 1, v128.load(point));
  else memory.copy(point + 1, point, scale);
  put(point, POINT);
  return end + 1;
}

export function writeScaled(out: usize, value: i64, scale: usize): usize {
  put(out, MINUS);
  out += usize(value < 0);
  return insertPoint(out, writeUnsigned(out, u64(abs(value))), scale);
}

/** Writes the digits of a number whose bytes, the highest first, are from `at` to `end`. It changes those bytes. */
function writeLongUnsigned(out: usize, at: usize, end: usize): usize {
  let remainder: u64 = 0;
  for (let byte = at; byte < end; byte++) {
    remainder = (remainder << 8) | u64(byteAt(byte));
    store<u8>(byte, u8(remainder / EIGHT_DIGITS));
    remainder %= EIGHT_DIGITS;
  }
  while (at < end && byteAt(at) === 0) at++;
  if (at === end) return writeShort(out, u32(remainder));
  return writePadded(writeLongUnsigned(out, at, end), u32(remainder), 8);
}

/** For a number in two's complement, the highest byte first. `size` is from 1 to LONGEST_DECIMAL. */
export function writeLongDecimal(out: usize, at: usize, size: usize, scale: usize): usize {
  const sign = i32(load<i8>(at)) >> 7;
  // Most values have leading bytes that only repeat the sign.
  while (size > 8 && i32(load<i16>(at)) >> 15 === sign && i32(load<i8>(at)) === sign) {
    at++;
    size--;
  }
  if (size <= 8) return writeScaled(out, bswap<i64>(load<i64>(at)) >> (64 - 8 * i64(size)), scale);
  const magnitude = usize(SCRATCH_ADDRESS);
  let carry = -sign;
  for (let i = size; i-- > 0; carry >>= 8) {
    carry += (byteAt(at + i) ^ sign) & 0xff;
    store<u8>(magnitude + i, u8(carry));
  }
  if (sign) out = put(out, MINUS);
  return insertPoint(out, writeLongUnsigned(out, magnitude, magnitude + size), scale);
}

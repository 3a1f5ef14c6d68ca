// Checks and writes the texts of byte arrays.
import { byteAt } from "../common/bytes";
import { MINUS, PLUS, SLASH, ZERO } from "../json/tokens";
import { put } from "./number-text";

const EQUALS = 0x3d;
const UPPER_A = 0x41;
const LOWER_A = 0x61;
const UUID_BYTES = 16;
/** A bit for each byte of a UUID that follows a dash. */
const AFTER_DASH = (1 << 4) | (1 << 6) | (1 << 8) | (1 << 10);

function hexDigit(value: i32): i32 {
  return value + select(ZERO, LOWER_A - 10, value < 10);
}

export function writeUuid(out: usize, at: usize): usize {
  for (let i = 0; i < UUID_BYTES; i++) {
    if ((AFTER_DASH >> i) & 1) out = put(out, MINUS);
    const byte = byteAt(at + usize(i));
    out = put(put(out, hexDigit(byte >> 4)), hexDigit(byte & 15));
  }
  return out;
}

function base64Digit(value: u32): i32 {
  const sign = select(PLUS, SLASH, value === 62);
  const other = select(ZERO + i32(value) - 52, sign, value < 62);
  return select(i32(value) + select(UPPER_A, LOWER_A - 26, value < 26), other, value < 52);
}

export function writeBase64(out: usize, at: usize, end: usize): usize {
  for (; at < end; at += 3) {
    const size = u32(min<usize>(3, end - at));
    let bits = bswap<u32>(load<u32>(at)) & (u32(-1) << (32 - 8 * size));
    for (let i: u32 = 0; i < 4; i++) {
      out = put(out, i <= size ? base64Digit(bits >> 26) : EQUALS);
      bits <<= 6;
    }
  }
  return out;
}

/** Follows the table of well-formed byte sequences in the Unicode standard. */
export function isUtf8(at: usize, end: usize): boolean {
  while (at < end) {
    const first = byteAt(at++);
    if (first < 0x80) continue;
    if (first < 0xc2 || first > 0xf4) return false;
    const next = at + 1 + usize(first >= 0xe0) + usize(first >= 0xf0);
    const least = first === 0xe0 ? 0xa0 : first === 0xf0 ? 0x90 : 0x80;
    const most = first === 0xed ? 0x9f : first === 0xf4 ? 0x8f : 0xbf;
    if (next > end || byteAt(at) < least || byteAt(at) > most) return false;
    for (at++; at < next; at++) if ((byteAt(at) & 0xc0) !== 0x80) return false;
  }
  return true;
}

// Helpers for bytes, 32-bit words and vectors. A mask has a bit, or a whole byte, set for each byte that it selects.
import { SPACE } from "../layout";

export const WORD: usize = 4;
export const VECTOR: usize = 16;
/** The scanner compares this many bytes at a time, into a mask of 64 bits. */
export const BLOCK: usize = 64;
/** Set in an ASCII letter of lower case. */
export const CASE_BIT = 32;

export function byteAt(address: usize): i32 {
  return i32(load<u8>(address));
}

export function wordAt(base: usize, word: i32): usize {
  return usize(load<u32>(base + usize(word) * WORD));
}

export function setWord(base: usize, word: i32, value: usize): void {
  store<u32>(base + usize(word) * WORD, u32(value));
}

export function addToWord(base: usize, word: i32, amount: usize): void {
  setWord(base, word, wordAt(base, word) + amount);
}

export function splat(byte: i32): v128 {
  return i8x16.splat(i8(byte));
}

/** Selects the bytes of `bytes` that equal any of the three. */
export function anyOf(bytes: v128, a: v128, b: v128, c: v128): v128 {
  return v128.or(v128.or(i8x16.eq(bytes, a), i8x16.eq(bytes, b)), i8x16.eq(bytes, c));
}

/** Selects the bytes from `first` to `last`. */
export function inRange(bytes: v128, first: i32, last: i32): v128 {
  return i8x16.le_u(i8x16.sub(bytes, splat(first)), splat(last - first));
}

/** Packs the masks of four vectors into 64 bits, the first byte lowest. */
function bits64(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = u32(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16));
  const high = u32(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16));
  return u64(low) | (u64(high) << 32);
}

/** Selects those of the 64 bytes at `at` that equal `bytes`. */
export function maskOf(at: usize, bytes: v128): u64 {
  return bits64(
    i8x16.eq(v128.load(at), bytes),
    i8x16.eq(v128.load(at, 16), bytes),
    i8x16.eq(v128.load(at, 32), bytes),
    i8x16.eq(v128.load(at, 48), bytes),
  );
}

/** Selects LF and CR by looking each byte up in a table, which takes fewer instructions than comparing it twice. */
function lineBreaks(bytes: v128): v128 {
  return i8x16.swizzle(i8x16(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, -1, 0, 0), bytes);
}

function breaksOr(bytes: v128, other: v128): v128 {
  return v128.or(lineBreaks(bytes), i8x16.eq(bytes, other));
}

/** Selects those of the 64 bytes at `at` that are line breaks or equal `bytes`. */
export function maskOfBreaksOr(at: usize, bytes: v128): u64 {
  return bits64(
    breaksOr(v128.load(at), bytes),
    breaksOr(v128.load(at, 16), bytes),
    breaksOr(v128.load(at, 32), bytes),
    breaksOr(v128.load(at, 48), bytes),
  );
}

export function maskOfBreaks(at: usize): u64 {
  return bits64(
    lineBreaks(v128.load(at)),
    lineBreaks(v128.load(at, 16)),
    lineBreaks(v128.load(at, 32)),
    lineBreaks(v128.load(at, 48)),
  );
}

/** The bits that are set in any of the four vectors at `at`. */
export function unionOf(at: usize): v128 {
  return v128.or(v128.or(v128.load(at), v128.load(at, 16)), v128.or(v128.load(at, 32), v128.load(at, 48)));
}

export function isAscii(at: usize, end: usize): boolean {
  for (; at < end; at += VECTOR) {
    const high = i8x16.bitmask(v128.load(at));
    if (high) return at + usize(ctz(high)) >= end;
  }
  return true;
}

export function skipSpaces(from: usize): usize {
  while (byteAt(from) === SPACE) from++;
  return from;
}

/** Moves `end` back over spaces, but not past `start`. */
export function dropSpaces(start: usize, end: usize): usize {
  while (end > start && byteAt(end - 1) === SPACE) end--;
  return end;
}

/** Copies in whole vectors, and so may overwrite up to 32 bytes past the end. Returns the end. */
export function copyWide(to: usize, from: usize, size: usize): usize {
  let done: usize = 0;
  do {
    v128.store(to + done, v128.load(from + done));
    v128.store(to + done, v128.load(from + done, 16), 16);
    done += 2 * VECTOR;
  } while (done < size);
  return to + size;
}

/** Selects the first `count` bytes of a vector, for a count up to 16. */
export function firstBytes(count: usize): v128 {
  return i8x16.lt_s(i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), splat(i32(count)));
}

/** Copies without changing a byte past the end. Returns the end. */
export function copyExact(to: usize, from: usize, size: usize): usize {
  for (; size > VECTOR; size -= VECTOR) {
    v128.store(to, v128.load(from));
    to += VECTOR;
    from += VECTOR;
  }
  v128.store(to, v128.bitselect(v128.load(from), v128.load(to), firstBytes(size)));
  return to + size;
}

/** Turns `count` sizes into the addresses at which they start, from `start` on and with `gap` bytes between. */
export function startsFromSizes(sizes: usize, count: i32, start: usize, gap: usize): void {
  for (let i = 0; i < count; i++) {
    const size = wordAt(sizes, i);
    setWord(sizes, i, start);
    start += size + gap;
  }
}

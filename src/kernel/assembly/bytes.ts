import { SPACE } from "../layout";

export const WORD: usize = 4;
export const VECTOR: usize = 16;

export function byteAt(address: usize): i32 {
  return i32(load<u8>(address));
}

export function wordAt(base: usize, word: i32): usize {
  return usize(load<u32>(base + usize(word) * WORD));
}

export function setWord(base: usize, word: i32, value: usize): void {
  store<u32>(base + usize(word) * WORD, u32(value));
}

export function setResult(word: i32, value: usize): void {
  setWord(0, word, value);
}

export function splat(byte: i32): v128 {
  return i8x16.splat(i8(byte));
}

/** Marks the bytes of `bytes` that equal any of the three. */
export function anyOf(bytes: v128, a: v128, b: v128, c: v128): v128 {
  return v128.or(v128.or(i8x16.eq(bytes, a), i8x16.eq(bytes, b)), i8x16.eq(bytes, c));
}

/** Packs the marks of 64 bytes into 64 bits, the first byte lowest. */
export function bits64(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = u32(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16));
  const high = u32(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16));
  return u64(low) | (u64(high) << 32);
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

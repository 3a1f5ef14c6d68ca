// Hashes and compares keys in place.
import { KEY_BYTES } from "../layout";
import { byteAt, VECTOR, wordAt } from "./bytes";

const GOLDEN: u64 = (u64(0x9e3779b9) << 32) | u64(0x7f4a7c15);

export function keySize(key: usize): usize {
  return wordAt(key, 0);
}

export function keyEnd(key: usize): usize {
  return key + KEY_BYTES + keySize(key);
}

/** The 8 bytes at `at`, with those past `count` cleared. */
export function leadingBytes(at: usize, count: usize): u64 {
  return load<u64>(at) & select<u64>(~u64(0), (u64(1) << (u64(count) << 3)) - 1, count >= 8);
}

/** Multiplies the halves of a word with one another, so that which keys collide depends on the seed. */
function mix(word: u64): u64 {
  return u64(u32(word)) * (word >> 32) + rotl<u64>(word, 29);
}

export function hashBytes(bytes: usize, size: usize, seed: u32): u32 {
  let hash = (u64(seed) + u64(size) + 1) * GOLDEN;
  if (size <= 8) hash ^= leadingBytes(bytes, size);
  else {
    // The last word may overlap the one before it.
    const last = bytes + size - 8;
    for (let at = bytes; at < last; at += 8) hash = mix(hash ^ load<u64>(at));
    hash = (hash * GOLDEN) ^ load<u64>(last);
  }
  return u32((mix(hash) * GOLDEN) >> 32);
}

export function hashKey(key: usize, seed: u32): u32 {
  return hashBytes(key + KEY_BYTES, keySize(key), seed);
}

/** The length of two keys' common prefix. It is known to be at least `known`, and `most` is at most the size of `a`. */
export function sharedBytes(a: usize, b: usize, known: usize, most: usize): usize {
  most = min(most, keySize(b));
  for (; known < most; known += VECTOR) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(a + known, KEY_BYTES), v128.load(b + known, KEY_BYTES)));
    if (differing) return min(most, known + usize(ctz(differing)));
  }
  return most;
}

export function sameKey(a: usize, b: usize): boolean {
  // The first vector holds the size too, and most keys whole.
  const end = keySize(a) + KEY_BYTES;
  const shared = usize(ctz(i8x16.bitmask(i8x16.ne(v128.load(a), v128.load(b))) | (1 << i32(VECTOR))));
  return shared >= end || (shared === VECTOR && sharedBytes(a, b, VECTOR - KEY_BYTES, keySize(a)) === keySize(a));
}

/** Compares unsigned bytes, and puts a prefix before a longer key. The keys are known to share `known` bytes. */
export function compareKeys(a: usize, b: usize, known: usize): i32 {
  const shared = sharedBytes(a, b, known, keySize(a));
  if (shared === min(keySize(a), keySize(b))) return i32(keySize(a) - keySize(b));
  return byteAt(a + KEY_BYTES + shared) - byteAt(b + KEY_BYTES + shared);
}

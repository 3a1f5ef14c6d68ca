// A Snappy compressor. After the varint of its size, which the caller writes, a stream is a sequence of elements:
//
//   literal:    | size - 1 (6 bits) | 00 | bytes |     60 and 61 say that the next 1 or 2 bytes hold size - 1
//   near copy:  | distance / 256 (3 bits) | size - 4 (3 bits) | 01 | distance % 256 |
//   far copy:   | size - 1 (6 bits) | 10 | distance (16 bits) |
import { copyWide, VECTOR } from "../common/bytes";
import { keySize } from "../common/keys";
import { KEY_BYTES } from "../layout";
import { SNAPPY_TABLE_BYTES } from "../parquet-write-layout";

/** Matches are sought within fragments of this size, so that a place in one takes 16 bits. */
const FRAGMENT: usize = 1 << 16;
const HASH_FACTOR: u32 = 0x1e35a7bd;
const WIDE_HASH_FACTOR: u64 = (u64(0x9e3779b9) << 32) | u64(0x7f4a7c15);
/** Leaves the 14 bits that number the table's slots. */
const WIDE_HASH_SHIFT: u64 = 50;
const DISTANCE_BITS: usize = 16;
const DISTANCE_MASK: usize = 0xffff;
const LEAST_MATCH: usize = 4;
const LONGEST_SHORT_LITERAL: usize = 60;
const TWO_BYTE_LITERAL = 61 << 2;
const LONGEST_NEAR_COPY: usize = 11;
const NEAR_DISTANCE: usize = 2048;
const LONGEST_COPY: usize = 64;
/** After each 2 to this power bytes without a match, the search steps one byte further. */
const SKIP_SHIFT: usize = 5;

function writeLiteral(out: usize, from: usize, size: usize): usize {
  if (size <= LONGEST_SHORT_LITERAL) {
    store<u8>(out, (size - 1) << 2);
    return copyWide(out + 1, from, size);
  }
  store<u32>(out, TWO_BYTE_LITERAL | ((size - 1) << 8));
  return copyWide(out + 3, from, size);
}

function compressLiterally(at: usize, end: usize, out: usize): usize {
  for (; at < end; at += FRAGMENT) out = writeLiteral(out, at, min(FRAGMENT, end - at));
  return out;
}

/** Writes a copy of 4 to 64 bytes, without a branch. */
function writeCopy(out: usize, distance: usize, size: usize): usize {
  const isNear = usize(size <= LONGEST_NEAR_COPY) & usize(distance < NEAR_DISTANCE);
  const near = 1 | ((size - LEAST_MATCH) << 2) | ((distance >> 8) << 5);
  store<u32>(out, select(near, 2 | ((size - 1) << 2), isNear) | (distance << 8));
  return out + 3 - isNear;
}

/** How many of the 16 bytes at `a` and `b` are equal before the first that differs. */
function sharedInVector(a: usize, b: usize): usize {
  return usize(ctz(~i8x16.bitmask(i8x16.eq(v128.load(a), v128.load(b)))));
}

/** `table` has the last place of each hash of 4 bytes, and `shift` drops the bits of a hash that it has no room for. */
export function compressFragment(start: usize, end: usize, out: usize, table: usize, shift: u32): usize {
  let literal = start;
  let at = start + 1;
  while (at + LEAST_MATCH <= end) {
    const bytes = load<u32>(at);
    const slot = table + usize((bytes * HASH_FACTOR) >> shift) * 2;
    const earlier = start + usize(load<u16>(slot));
    store<u16>(slot, at - start);
    if (load<u32>(earlier) !== bytes) {
      at += 1 + ((at - literal) >> SKIP_SHIFT);
      continue;
    }
    if (at > literal) out = writeLiteral(out, literal, at - literal);
    let size: usize = 0;
    let shared: usize;
    do {
      shared = sharedInVector(at + size, earlier + size);
      size += shared;
    } while (shared === VECTOR && at + size < end);
    size = min(size, end - at);
    const distance = at - earlier;
    literal = at += size;
    for (; size > LONGEST_COPY; size -= LONGEST_COPY - LEAST_MATCH)
      out = writeCopy(out, distance, LONGEST_COPY - LEAST_MATCH);
    out = writeCopy(out, distance, size);
  }
  return literal < end ? writeLiteral(out, literal, end - literal) : out;
}

/** Writes the elements for [at, end), and returns their end. They take at most 32 bytes plus 7/6 of the input. */
export function compressSnappy(at: usize, end: usize, out: usize, table: usize): usize {
  for (; at < end; at += FRAGMENT) {
    const size = min(FRAGMENT, end - at);
    // A small fragment uses only part of the table, which saves clearing the rest.
    const tableBytes = min<usize>(SNAPPY_TABLE_BYTES, usize(4) << (31 - clz(size)));
    memory.fill(table, 0, tableBytes);
    out = compressFragment(at, at + size, out, table, u32(clz(tableBytes)) + 2);
  }
  return out;
}

/**
 * Remembers the text at `at` under `key`, and returns how it matches the last text with that key's hash: the bytes
 * that they share, above the inverted distance, so that the best match is the greatest. `reach` is how far back the input goes.
 */
function matchByKey(key: u64, at: usize, reach: usize, table: usize): usize {
  const slot = table + usize((key * WIDE_HASH_FACTOR) >> WIDE_HASH_SHIFT) * 2;
  const distance = (reach - usize(load<u16>(slot))) & DISTANCE_MASK;
  store<u16>(slot, reach);
  return select((sharedInVector(at, at - distance) << DISTANCE_BITS) | (distance ^ DISTANCE_MASK), 0, distance !== 0);
}

/**
 * Like `compressSnappy`, for short texts that each follow their size. A text becomes one copy of the start of an
 * earlier text, and one literal. Unlike a search at every byte, that has no branch that is hard to predict, and so is
 * several times as fast. The elements may take 5/4 of the input.
 */
export function compressShortTexts(start: usize, end: usize, out: usize, table: usize): usize {
  memory.fill(table, 0, SNAPPY_TABLE_BYTES);
  for (let at = start; at < end; ) {
    const textSize = keySize(at);
    const size = textSize + KEY_BYTES;
    if (size > LONGEST_SHORT_LITERAL) {
      out = compressLiterally(at, at + size, out);
      at += size;
      continue;
    }
    // The keys are the text without its last 3, 4 and 5 bytes, and its size.
    const head = load<u64>(at, KEY_BYTES) << u64(64 - 8 * min(max(i32(textSize) - 3, 1), 8));
    const reach = at - start;
    const best = max(
      max(matchByKey(head + textSize, at, reach, table), matchByKey((head << 8) + textSize, at, reach, table)),
      matchByKey((head << 16) + textSize, at, reach, table),
    );
    const shared = min(best >> DISTANCE_BITS, size);
    const copied = select(shared, 0, shared >= LEAST_MATCH);
    out = select(writeCopy(out, ~best & DISTANCE_MASK, copied), out, copied !== 0);
    const rest = size - copied;
    store<u8>(out, (rest - 1) << 2);
    out = select(copyWide(out + 1, at + copied, rest), out, rest !== 0);
    at += size;
  }
  return out;
}

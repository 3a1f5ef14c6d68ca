// A Snappy compressor. After the varint of its size, which the caller writes, a stream is a sequence of elements:
//
//   literal:    | size - 1 (6 bits) | 00 | bytes |     60 and 61 say that the next 1 or 2 bytes hold size - 1
//   near copy:  | distance / 256 (3 bits) | size - 4 (3 bits) | 01 | distance % 256 |
//   far copy:   | size - 1 (6 bits) | 10 | distance (16 bits) |
import { copyWide, VECTOR } from "../common/bytes";
import { SNAPPY_TABLE_BYTES } from "../parquet-write-layout";

/** Matches are sought within fragments of this size, so that a place in one takes 16 bits. */
const FRAGMENT: usize = 1 << 16;
const HASH_FACTOR: u32 = 0x1e35a7bd;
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

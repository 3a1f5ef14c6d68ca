// Unpacks Snappy and LZ4, which node:zlib lacks. Both alternate between literal bytes and matches, which repeat
// earlier output. Every size is checked, and up to SLACK bytes after the input and the output may be touched.
import { byteAt, copyWide, VECTOR } from "../common/bytes";

export const DAMAGED = -1;

function copyMatch(to: usize, distance: usize, size: usize): usize {
  const end = to + size;
  if (distance >= VECTOR) {
    for (; to < end; to += VECTOR) v128.store(to, v128.load(to - distance));
  } else if (distance >= 8) {
    for (; to < end; to += 8) store<u64>(to, load<u64>(to - distance));
  } else {
    for (; to < end; to++) store<u8>(to, load<u8>(to - distance));
  }
  return end;
}

// The lowest two bits of a Snappy tag. With the fourth value, a distance takes four bytes.
const LITERAL = 0;
const NEAR_MATCH = 1;
const MATCH = 2;
/** From this size on, a literal's tag says how many of the next bytes hold its size. */
const LONG_LITERAL: usize = 60;

/** Returns the size of the output, or DAMAGED. */
export function unpackSnappy(at: usize, size: usize, start: usize, room: usize): i32 {
  const end = at + size;
  const limit = start + room;
  // The data starts with the size of the output, which the page's header also has.
  while (at < end && byteAt(at) >= 0x80) at++;
  at++;
  let out = start;
  while (at < end) {
    const tag = usize(byteAt(at++));
    const kind = i32(tag & 3);
    let length = tag >> 2;
    if (kind === LITERAL) {
      if (length >= LONG_LITERAL) {
        const bytes = length - LONG_LITERAL + 1;
        length = usize(load<u32>(at) & (u32(-1) >> (32 - 8 * u32(bytes))));
        at += bytes;
        if (at > end) return DAMAGED;
      }
      if (length >= end - at || length >= limit - out) return DAMAGED;
      out = copyWide(out, at, length + 1);
      at += length + 1;
    } else {
      // Selecting is faster than branching here, since the two usual kinds of match alternate at random.
      const isNear = kind === NEAR_MATCH;
      let distance = select<usize>(((tag >> 5) << 8) | usize(byteAt(at)), usize(load<u16>(at)), isNear);
      length = select<usize>((length & 7) + 4, length + 1, isNear);
      if (kind > MATCH) distance = usize(load<u32>(at++));
      at += usize(kind);
      if (distance - 1 >= out - start || length > limit - out) return DAMAGED;
      out = copyMatch(out, distance, length);
    }
  }
  return at === end ? i32(out - start) : DAMAGED;
}

/** A size of this value in an LZ4 token goes on in the next bytes, up to one that is not 255. */
const LONG_SIZE: u64 = 15;
const SHORTEST_MATCH: u64 = 4;

/** Unpacks one block. Returns the size of the output, or DAMAGED. */
export function unpackLz4(at: usize, size: usize, start: usize, room: usize): i32 {
  const end = at + size;
  const limit = start + room;
  let out = start;
  while (at < end) {
    const token = u64(byteAt(at++));
    let length = token >> 4;
    for (let more = length === LONG_SIZE; more && at < end; more = byteAt(at++) === 0xff) length += u64(byteAt(at));
    if (length > u64(end - at) || length > u64(limit - out)) return DAMAGED;
    out = copyWide(out, at, usize(length));
    at += usize(length);
    if (at === end) break;

    const distance = usize(load<u16>(at));
    at += 2;
    length = token & LONG_SIZE;
    for (let more = length === LONG_SIZE; more && at < end; more = byteAt(at++) === 0xff) length += u64(byteAt(at));
    length += SHORTEST_MATCH;
    if (at > end || distance - 1 >= out - start || length > u64(limit - out)) return DAMAGED;
    out = copyMatch(out, distance, usize(length));
  }
  return i32(out - start);
}

// Finds the least and the greatest of some values in PLAIN encoding. There must be at least one.
import { byteAt } from "../common/bytes";
import { compareKeys, keyEnd, keySize, leadingBytes } from "../common/keys";
import { KEY_BYTES } from "../layout";
import { ORDER_FLOAT, ORDER_UNSIGNED } from "../parquet-write-layout";

const SIGN_BIT: u64 = u64(1) << 63;

/** The addresses of two values. */
@unmanaged
export class Bounds {
  least: usize;
  greatest: usize;
}

/** For numbers of up to 8 bytes, lowest first. If any is NaN, one of the bounds is. */
export function findNumberBounds(bounds: Bounds, at: usize, end: usize, width: usize, order: i32): void {
  const unused = u64(64 - 8 * width);
  const flipped = order === ORDER_UNSIGNED ? 0 : SIGN_BIT;
  const flippedIfNegative = order === ORDER_FLOAT ? ~SIGN_BIT : 0;
  let least = ~u64(0);
  let greatest: u64 = 0;
  bounds.least = bounds.greatest = at;
  for (; at < end; at += width) {
    const bits = load<u64>(at) << unused;
    const rank = bits ^ flipped ^ (u64(i64(bits) >> 63) & flippedIfNegative);
    if (rank < least) {
      least = rank;
      bounds.least = at;
    }
    if (rank > greatest) {
      greatest = rank;
      bounds.greatest = at;
    }
  }
}

function isBefore(a: usize, b: usize, width: usize, isSigned: boolean): boolean {
  if (byteAt(a) !== byteAt(b)) return isSigned ? load<i8>(a) < load<i8>(b) : byteAt(a) < byteAt(b);
  for (let at: usize = 1; at < width; at += 8) {
    const first = leadingBytes(a + at, width - at);
    const second = leadingBytes(b + at, width - at);
    if (first !== second) return bswap(first) < bswap(second);
  }
  return false;
}

/** For values of `width` bytes, highest first. */
export function findBytesBounds(bounds: Bounds, at: usize, end: usize, width: usize, isSigned: boolean): void {
  bounds.least = bounds.greatest = at;
  for (; at < end; at += width) {
    if (isBefore(at, bounds.least, width, isSigned)) bounds.least = at;
    if (isBefore(bounds.greatest, at, width, isSigned)) bounds.greatest = at;
  }
}

/** A text's first 8 bytes as a number, which decides most comparisons. */
function rankOf(text: usize): u64 {
  const bytes = i64x2.splat(leadingBytes(text + KEY_BYTES, keySize(text)));
  return i64x2.extract_lane(i8x16.shuffle(bytes, bytes, 7, 6, 5, 4, 3, 2, 1, 0, 7, 6, 5, 4, 3, 2, 1, 0), 0);
}

/** For texts that each follow their size. */
export function findTextBounds(bounds: Bounds, at: usize, end: usize): void {
  let least = rankOf(at);
  let greatest = least;
  bounds.least = bounds.greatest = at;
  for (; at < end; at = keyEnd(at)) {
    const rank = rankOf(at);
    if (rank <= least && compareKeys(at, bounds.least, 0) < 0) {
      least = rank;
      bounds.least = at;
    }
    if (rank >= greatest && compareKeys(at, bounds.greatest, 0) > 0) {
      greatest = rank;
      bounds.greatest = at;
    }
  }
}

// Indexes rows without quotes, which most are.

import { byteAt, maskOf, maskOfBreaksOr, splat, unionOf, WORD } from "../common/bytes";
import { results } from "../common/results";
import { CR, LF, QUOTE } from "../layout";
import { ENDS_OFFSET } from "./fields";
import { mayBeBlank, tailOf } from "./line-kinds";

export const LONGEST_PLAIN_ROW: usize = 1024;

/** Writes the addresses of the delimiters before the first of `stops` to `out`, and returns their end. */
export function indexDelimiters(out: usize, at: usize, stops: u64, delimiters: v128): usize {
  for (let ends = maskOf(at, delimiters) & ~stops & (stops - 1); ends; ends &= ends - 1) {
    store<u32>(out, u32(at) + u32(ctz(ends)));
    out += WORD;
  }
  return out;
}

/**
 * Indexes rows for as long as they are plain: whole, of the right width, without a quote, ended by a
 * line feed or CRLF, with a first character that no blank row has, and with another tail than the header's.
 * Leaves the next row in `results.next`.
 */
export function scanPlainRows(
  row: usize,
  limit: usize,
  end: usize,
  index: usize,
  indexLimit: usize,
  delimiter: i32,
  rowSize: usize,
  tailMask: u64,
  headerTail: u64,
): usize {
  const delimiters = splat(delimiter);
  const quotes = splat(delimiter === LF ? LF : QUOTE);
  let allBytes = splat(0);
  while (row < limit && index < indexLimit && !mayBeBlank(row, delimiter)) {
    let out = index + ENDS_OFFSET;
    let at = row;
    let stops: u64 = 0;
    do {
      allBytes = v128.or(allBytes, unionOf(at));
      stops = maskOfBreaksOr(at, quotes);
      out = indexDelimiters(out, at, stops, delimiters);
      at += usize(ctz(stops));
    } while (!stops && at - row < LONGEST_PLAIN_ROW);
    // A branch lets the processor start on the next row before this byte is loaded, which arithmetic would not.
    let lineFeed = at;
    if (byteAt(at) !== LF && (byteAt(at) !== CR || byteAt(++lineFeed) !== LF)) break;
    if (lineFeed >= end || out + WORD - index !== rowSize || tailOf(at, tailMask) === headerTail) break;
    store<u32>(out, u32(at));
    // One store sets both ROW_FLAGS, to 0, and ROW_BEFORE.
    store<u64>(index, u64(row - 1) << 32);
    index += rowSize;
    row = lineFeed + 1;
  }
  if (i8x16.bitmask(allBytes)) results.isAscii = false;
  results.next = row;
  return index;
}

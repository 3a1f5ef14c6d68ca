// Indexes rows without quotes, which most are.

import { byteAt, marks, marksOf, setResult, setWord, splat, unionOf, WORD } from "../common/bytes";
import { CR, LF, QUOTE, RESULT_IS_ASCII, RESULT_NEXT, ROW_BEFORE, ROW_FLAGS, SPACE } from "../layout";
import { ENDS_OFFSET } from "./fields";

export const LONGEST_PLAIN_ROW: usize = 1024;

/** Writes the addresses of the delimiters before the first of `halts` to `out`, and returns their end. */
export function indexDelimiters(out: usize, at: usize, halts: u64, delimiters: v128): usize {
  for (let ends = marksOf(at, delimiters) & ~halts & (halts - 1); ends; ends &= ends - 1) {
    store<u32>(out, u32(at) + u32(ctz(ends)));
    out += WORD;
  }
  return out;
}

/**
 * Indexes rows for as long as they are the usual kind: whole, of the right width, without a quote, ended by a
 * line feed or CRLF, and with a first character that no blank row has. Leaves the next row in RESULT_NEXT.
 */
export function scanPlainRows(
  row: usize,
  limit: usize,
  end: usize,
  index: usize,
  indexLimit: usize,
  delimiter: i32,
  rowSize: usize,
): usize {
  const delimiters = splat(delimiter);
  const quotes = splat(delimiter === LF ? LF : QUOTE);
  let allBytes = splat(0);
  while (row < limit && index < indexLimit && byteAt(row) > SPACE && byteAt(row) !== delimiter) {
    let out = index + ENDS_OFFSET;
    let at = row;
    let halts: u64 = 0;
    do {
      allBytes = v128.or(allBytes, unionOf(at));
      halts = marks(at, splat(LF), splat(CR), quotes);
      out = indexDelimiters(out, at, halts, delimiters);
      at += usize(ctz(halts));
    } while (!halts && at - row < LONGEST_PLAIN_ROW);
    // A branch and not a sum, so that the next row need not wait for this byte.
    let lineFeed = at;
    if (byteAt(at) !== LF && (byteAt(at) !== CR || byteAt(++lineFeed) !== LF)) break;
    if (lineFeed >= end || out + WORD - index !== rowSize) break;
    store<u32>(out, u32(at));
    setWord(index, ROW_FLAGS, 0);
    setWord(index, ROW_BEFORE, row - 1);
    index += rowSize;
    row = lineFeed + 1;
  }
  if (i8x16.bitmask(allBytes)) setResult(RESULT_IS_ASCII, 0);
  setResult(RESULT_NEXT, row);
  return index;
}

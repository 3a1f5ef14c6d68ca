// Indexes a row that is quoted as in RFC 4180, 64 bytes at a time. Any other row is left to any-row.ts.

import { BLOCK, maskOf, maskOfBreaks, setWord, splat, WORD } from "../common/bytes";
import { results } from "../common/results";
import { QUOTE, ROW_FLAGS, ROW_IRREGULAR, ROW_ONLY_WRAPPED, ROW_SPARE_SHIFT, ROW_WELL_QUOTED } from "../layout";
import { ENDS_OFFSET, WIDEST_ROW } from "./fields";

/** Each bit becomes the parity of those up to it. For a mask of quotes, that selects the bytes inside quotes. */
function prefixParity(bits: u64): u64 {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}

/** Quotes are spare if their field needs none. `lastSpare` marks those of the last 32 fields, the last one highest. */
function flagsOf(fields: usize, hasNeeded: boolean, hasSpare: boolean, lastSpare: u32): usize {
  if (!hasNeeded) return hasSpare ? ROW_ONLY_WRAPPED : 0;
  if (!hasSpare) return ROW_WELL_QUOTED;
  const unused = 32 - ROW_SPARE_SHIFT - i32(fields);
  return unused < 0 ? ROW_IRREGULAR : ROW_WELL_QUOTED | usize(lastSpare >> u32(unused));
}

/** Writes the row's flags and field ends, and returns the end of its index. Returns 0 if it cannot index the row. */
export function scanQuotedRow(row: usize, end: usize, index: usize, delimiter: i32): usize {
  let out = index + ENDS_OFFSET;
  // From the previous block: all bits set if it ended inside quotes, and its masks of closing quotes and field ends.
  let wasQuoted: u64 = 0;
  let closing: u64 = 0;
  let ends: u64 = ~u64(0);
  // Also from that block: its mask of the closing quotes that were needed, and 1 if it left a needed quote open.
  let needed: u64 = 0;
  let carry: u64 = 0;
  let hasNeeded: u64 = 0;
  let hasSpare: u64 = 0;
  let lastSpare: u32 = 0;
  results.spansLines = false;
  for (let at = row; at + BLOCK <= end && out - index <= WIDEST_ROW; at += BLOCK) {
    const quotes = maskOf(at, splat(QUOTE));
    const breaks = maskOfBreaks(at);
    const separators = breaks | maskOf(at, splat(delimiter));
    const quoted = prefixParity(quotes) ^ wasQuoted;
    const opening = quotes & quoted;
    const afterClosing = ((quotes & ~quoted) << 1) | (closing >> 63);
    const afterEnd = ((separators & ~quoted) << 1) | (ends >> 63);
    const rowEnds = breaks & ~quoted;
    const inRow = rowEnds ^ (rowEnds - 1);
    if (breaks & quoted & inRow) results.spansLines = true;
    closing = quotes & ~quoted;
    ends = separators & ~quoted & inRow;
    wasQuoted = u64(i64(quoted) >> 63);
    // A doubled quote looks like a closing one and an opening one.
    if (((opening & ~(afterEnd | afterClosing)) | (afterClosing & ~(ends | opening))) & inRow) return 0;
    // Adding any of the bits between two quotes to all of them carries into the closing quote.
    const reasons = (separators & quoted) | (opening & afterClosing);
    const sum = quoted + (reasons | carry);
    const afterNeeded = ((sum & closing) << 1) | (needed >> 63);
    needed = sum & closing;
    carry = u64(sum < quoted);
    hasNeeded |= ends & afterNeeded;
    const spare = ends & afterClosing & ~afterNeeded;
    hasSpare |= spare;
    for (let left = ends; left; left &= left - 1) {
      store<u32>(out, (u32(at) + u32(ctz(left))) | (u32(afterClosing >> ctz(left)) << 31));
      lastSpare = (lastSpare >> 1) | (u32(spare >> ctz(left)) << 31);
      out += WORD;
    }
    if (rowEnds) {
      const fields = (out - index - ENDS_OFFSET) / WORD;
      setWord(index, ROW_FLAGS, flagsOf(fields, hasNeeded !== 0, hasSpare !== 0, lastSpare));
      return out;
    }
  }
  return 0;
}

// Indexes a row that is quoted as RFC 4180 has it, 64 bytes at a time. Any other is left to any-row.ts.

import { BLOCK, marks, marksOf, setWord, splat, WORD } from "../common/bytes";
import { CR, LF, QUOTE, ROW_FLAGS, ROW_IRREGULAR, ROW_ONLY_WRAPPED, ROW_SPARE_SHIFT, ROW_WELL_QUOTED } from "../layout";
import { ENDS_OFFSET, WIDEST_ROW } from "./fields";

/** Each bit becomes the parity of those up to it. So of quotes, it marks from an opening one to before its close. */
function prefixParity(bits: u64): u64 {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}

/** `lastSpare` has a bit for each of the last 32 fields, the last one highest. */
function flagsOf(fields: usize, hasNeeded: boolean, hasSpare: boolean, lastSpare: u32): usize {
  if (!hasNeeded) return hasSpare ? ROW_ONLY_WRAPPED : 0;
  if (!hasSpare) return ROW_WELL_QUOTED;
  const unused = 32 - ROW_SPARE_SHIFT - i32(fields);
  return unused < 0 ? ROW_IRREGULAR : ROW_WELL_QUOTED | usize(lastSpare >> u32(unused));
}

/** Writes the row's flags and the ends of its fields, and returns where those end. Returns 0 for a row it leaves. */
export function scanQuotedRow(row: usize, end: usize, index: usize, delimiter: i32): usize {
  let out = index + ENDS_OFFSET;
  // Of the last block: all bits set if it ended in quotes, and its marks of closing quotes and field ends.
  let wasQuoted: u64 = 0;
  let closing: u64 = 0;
  let ends: u64 = ~u64(0);
  // Its marks of closing quotes that were needed, and 1 if the quote that it left open is.
  let needed: u64 = 0;
  let carry: u64 = 0;
  let hasNeeded: u64 = 0;
  let hasSpare: u64 = 0;
  let lastSpare: u32 = 0;
  for (let at = row; at + BLOCK <= end && out - index <= WIDEST_ROW; at += BLOCK) {
    const quotes = marksOf(at, splat(QUOTE));
    const breaks = marks(at, splat(LF), splat(CR), splat(CR));
    const separators = breaks | marksOf(at, splat(delimiter));
    const quoted = prefixParity(quotes) ^ wasQuoted;
    const opening = quotes & quoted;
    const afterClosing = ((quotes & ~quoted) << 1) | (closing >> 63);
    const afterEnd = ((separators & ~quoted) << 1) | (ends >> 63);
    const rowEnds = breaks & ~quoted;
    const inRow = rowEnds ^ (rowEnds - 1);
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
      setWord(
        index,
        ROW_FLAGS,
        flagsOf((out - index - ENDS_OFFSET) / WORD, hasNeeded !== 0, hasSpare !== 0, lastSpare),
      );
      return out;
    }
  }
  return 0;
}

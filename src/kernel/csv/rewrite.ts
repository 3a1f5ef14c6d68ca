// Rewrites indexed rows that have long delimiters or backslash escapes, so that the rest of mrjoin knows neither.

import { byteAt, setWord, WORD, wordAt } from "../common/bytes";
import { ADDRESS_MASK, QUOTE, READ_ESCAPES, ROW_ENDS, ROW_FLAGS, ROW_IRREGULAR, SPACE } from "../layout";
import { escapeAt } from "./dialect";
import { fieldEnd, isQuoted, rawFieldEnd } from "./fields";

/** Drops the backslash of each escape. Inside quotes, an escaped quote becomes a doubled one. */
function copyUnescaped(out: usize, at: usize, end: usize, delimiter: i32, inQuotes: boolean): usize {
  for (; at < end; at++) {
    if (at + 1 < end && escapeAt(at, delimiter)) {
      at++;
      if (inQuotes && byteAt(at) === QUOTE) store<u8>(out++, QUOTE);
    }
    store<u8>(out++, load<u8>(at));
  }
  return out;
}

/** Works in place: a row starts where it did, and no field grows. Spaces fill the bytes that become free. */
export function rewriteRows(row: usize, rows: i32, columns: i32, delimiter: i32, options: i32): void {
  for (; rows > 0; rows--) {
    setWord(row, ROW_FLAGS, ROW_IRREGULAR);
    let start = fieldEnd(row, -1) + 1;
    let out = start;
    for (let column = 0; column < columns; column++) {
      const next = fieldEnd(row, column) + 1;
      // A field that pads a short row ends where the one before it does.
      if (start < next) {
        const end = rawFieldEnd(row, column);
        if (column > 0) store<u8>(out++, SPACE);
        if (options & READ_ESCAPES) out = copyUnescaped(out, start, end, delimiter, isQuoted(row, column));
        else {
          memory.copy(out, start, end - start);
          out += end - start;
        }
      }
      setWord(row, ROW_ENDS + column, out | (wordAt(row, ROW_ENDS + column) & ~usize(ADDRESS_MASK)));
      start = next;
    }
    memory.fill(out, u8(SPACE), start - out);
    row += usize(ROW_ENDS + columns) * WORD;
  }
}

// Finds the rows and fields of CSV text, each row by the quickest path that can take it.

import { byteAt, setWord, WORD, wordAt } from "../common/bytes";
import { results } from "../common/results";
import * as K from "../layout";
import { lastEnd, scanAnyRow } from "./any-row";
import { ENDS_OFFSET, WIDEST_ROW } from "./fields";
import { LONGEST_PLAIN_ROW, scanPlainRows } from "./plain-rows";
import { scanQuotedRow } from "./quoted-row";

function isBlank(from: usize, to: usize, delimiter: i32): boolean {
  for (; from < to; from++) {
    const byte = byteAt(from);
    if (byte !== delimiter && byte !== K.SPACE && byte !== K.TAB) return false;
  }
  return true;
}

/**
 * Indexes the rows that start in [row, limit), until the index passes `indexLimit` or a row needs the caller.
 * The text ends at `end`, which is overwritten with a line feed so that no loop needs a bound of its own.
 * Returns a STOP_ code and sets `results`. A ragged row's fields follow the other rows in the index.
 */
export function scan(
  row: usize,
  limit: usize,
  end: usize,
  index: usize,
  indexLimit: usize,
  delimiter: i32,
  columns: i32,
  longestRow: usize,
  options: i32,
): i32 {
  store<u8>(end, K.LF);
  results.quote = 0;
  results.isAscii = true;
  const rowSize = ENDS_OFFSET + usize(columns) * WORD;
  const first = index;
  let blank = 0;
  let stop = K.STOP_DONE;

  // The previous row's flags. After a row with quotes, the plain path is not tried, since it would likely fail.
  let flags: usize = 0;
  while (row < limit && index < indexLimit) {
    if (!flags && longestRow >= LONGEST_PLAIN_ROW) {
      index = scanPlainRows(row, limit, end, index, indexLimit, delimiter, rowSize);
      row = results.next;
      if (row >= limit || index >= indexLimit) break;
    }
    setWord(index, K.ROW_BEFORE, row - 1);
    let out = options & K.READ_QUOTES && delimiter !== K.LF ? scanQuotedRow(row, end, index, delimiter) : 0;
    if (!out) out = scanAnyRow(row, end, index, delimiter, options);
    if (!out) {
      stop = results.fault;
      break;
    }

    const at = lastEnd(out);
    let next = at + 1;
    if (byteAt(at) === K.CR && byteAt(next) === K.LF) next++;
    if (at - row > longestRow) stop = K.STOP_TOO_LONG;
    else if (next > end && !(options & K.AT_END_OF_FILE)) stop = K.STOP_INCOMPLETE;
    else if (out - index > WIDEST_ROW) stop = K.STOP_TOO_WIDE;
    if (stop !== K.STOP_DONE) break;
    next = min(next, end);
    results.isAscii = false;

    flags = wordAt(index, K.ROW_FLAGS);
    if (options & K.SKIP_BLANK && isBlank(row, at, delimiter)) blank++;
    else if (columns !== K.ANY_COLUMNS) {
      for (; options & K.PAD_SHORT && out - index < rowSize; out += WORD) {
        store<u32>(out, u32(at));
        setWord(index, K.ROW_FLAGS, K.ROW_IRREGULAR);
      }
      if (out - index !== rowSize) {
        results.raggedFields = (out - index - ENDS_OFFSET) / WORD;
        results.afterRagged = next;
        stop = K.STOP_RAGGED;
        break;
      }
      index = out;
    }
    row = next;
  }

  results.next = row;
  results.count = (index - first) / rowSize;
  results.blankRows = blank;
  return stop;
}

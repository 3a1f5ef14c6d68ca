// Finds the rows and fields of CSV text, each row by the quickest path that can take it.

import { byteAt, setResult, setWord, WORD, wordAt } from "../common/bytes";
import {
  ANY_COLUMNS,
  AT_END_OF_FILE,
  CR,
  LF,
  PAD_SHORT,
  READ_QUOTES,
  RESULT_AFTER,
  RESULT_BLANK,
  RESULT_FIELDS,
  RESULT_IS_ASCII,
  RESULT_NEXT,
  RESULT_QUOTE,
  RESULT_ROWS,
  RESULT_STOP,
  ROW_BEFORE,
  ROW_FLAGS,
  ROW_IRREGULAR,
  SKIP_BLANK,
  SPACE,
  STOP_DONE,
  STOP_INCOMPLETE,
  STOP_RAGGED,
  STOP_TOO_LONG,
  STOP_TOO_WIDE,
  TAB,
} from "../layout";
import { lastEnd, scanAnyRow } from "./any-row";
import { ENDS_OFFSET, WIDEST_ROW } from "./fields";
import { LONGEST_PLAIN_ROW, scanPlainRows } from "./plain-rows";
import { scanQuotedRow } from "./quoted-row";

function isBlank(from: usize, to: usize, delimiter: i32): boolean {
  for (; from < to; from++) {
    const byte = byteAt(from);
    if (byte !== delimiter && byte !== SPACE && byte !== TAB) return false;
  }
  return true;
}

/**
 * Indexes the rows that start in [row, limit), until the index passes `indexLimit` or a row needs the caller.
 * The text ends at `end`, which is overwritten with a line feed so that no loop needs a bound of its own.
 * Returns a STOP_ code and sets the RESULT_ words. A ragged row's fields follow the other rows in the index.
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
  store<u8>(end, LF);
  setResult(RESULT_QUOTE, 0);
  setResult(RESULT_IS_ASCII, 1);
  const rowSize = ENDS_OFFSET + usize(columns) * WORD;
  const first = index;
  let blank = 0;
  let stop = STOP_DONE;

  // Of the last row, since the next is likely to be of its kind.
  let flags: usize = 0;
  while (row < limit && index < indexLimit) {
    if (!flags && longestRow >= LONGEST_PLAIN_ROW) {
      index = scanPlainRows(row, limit, end, index, indexLimit, delimiter, rowSize);
      row = wordAt(0, RESULT_NEXT);
      if (row >= limit || index >= indexLimit) break;
    }
    setWord(index, ROW_BEFORE, row - 1);
    let out = options & READ_QUOTES && delimiter !== LF ? scanQuotedRow(row, end, index, delimiter) : 0;
    if (!out) out = scanAnyRow(row, end, index, delimiter, options);
    if (!out) {
      stop = i32(wordAt(0, RESULT_STOP));
      break;
    }

    const at = lastEnd(out);
    let next = at + 1;
    if (byteAt(at) === CR && byteAt(next) === LF) next++;
    if (at - row > longestRow) stop = STOP_TOO_LONG;
    else if (next > end && !(options & AT_END_OF_FILE)) stop = STOP_INCOMPLETE;
    else if (out - index > WIDEST_ROW) stop = STOP_TOO_WIDE;
    if (stop !== STOP_DONE) break;
    next = min(next, end);
    setResult(RESULT_IS_ASCII, 0);

    flags = wordAt(index, ROW_FLAGS);
    if (options & SKIP_BLANK && isBlank(row, at, delimiter)) blank++;
    else if (columns !== ANY_COLUMNS) {
      for (; options & PAD_SHORT && out - index < rowSize; out += WORD) {
        store<u32>(out, u32(at));
        setWord(index, ROW_FLAGS, ROW_IRREGULAR);
      }
      if (out - index !== rowSize) {
        setResult(RESULT_FIELDS, (out - index - ENDS_OFFSET) / WORD);
        setResult(RESULT_AFTER, next);
        stop = STOP_RAGGED;
        break;
      }
      index = out;
    }
    row = next;
  }

  setResult(RESULT_NEXT, row);
  setResult(RESULT_ROWS, (index - first) / rowSize);
  setResult(RESULT_BLANK, blank);
  return stop;
}

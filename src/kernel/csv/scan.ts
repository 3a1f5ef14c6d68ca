// Finds the rows and fields of CSV text, each row by the quickest path that can take it.

import { byteAt, isAscii, setWord, WORD, wordAt } from "../common/bytes";
import { results } from "../common/results";
import * as K from "../layout";
import { lastEnd, scanAnyRow } from "./any-row";
import { dialect } from "./dialect";
import { quoteClosedAfterBackslash, quoteThatMergesRows } from "./doubtful-quotes";
import { ENDS_OFFSET, fieldEnd, WIDEST_ROW } from "./fields";
import {
  headerTail,
  headerTailMask,
  holdsNames,
  isBlank,
  isHeaderCopy,
  mayBeBlank,
  skipFileMarks,
  tailOf,
} from "./line-kinds";
import { LONGEST_PLAIN_ROW, scanPlainRows } from "./plain-rows";
import { scanQuotedRow } from "./quoted-row";

function fieldsIn(index: usize, out: usize): i32 {
  return i32((out - index - ENDS_OFFSET) / WORD);
}

/** Checks a row that spans lines or is not `columns` wide, and pads it if that is asked for. Returns a STOP_ code. */
export function fitRow(
  row: usize,
  end: usize,
  index: usize,
  out: usize,
  delimiter: i32,
  columns: i32,
  options: i32,
): i32 {
  const fields = fieldsIn(index, out);
  // A delimiter at the end of every row makes one more field, which must be empty.
  const width = columns + i32((options & K.TRAILING_DELIMITER) !== 0);
  if (results.spansLines && options & K.DOUBT_QUOTES) {
    results.quote = quoteThatMergesRows(index, fields, width, delimiter);
    if (results.quote) return K.STOP_MERGED_ROWS;
  }
  if (fields === width && (width === columns || lastEnd(out) === fieldEnd(index, columns - 1) + 1)) return K.STOP_DONE;

  const quote = options & K.DOUBT_BACKSLASHES ? quoteClosedAfterBackslash(index, fields) : 0;
  if (quote) {
    const escaped = scanAnyRow(row, end, index, delimiter, options | K.READ_ESCAPES);
    // The scan leaves a quote in the results if that does not close well.
    const fits = escaped !== 0 && !results.quote && fieldsIn(index, escaped) === width;
    results.quote = fits ? quote : 0;
    if (fits) return K.STOP_BACKSLASH;
    scanAnyRow(row, end, index, delimiter, options);
  }
  if (fields > columns || !(options & K.PAD_SHORT)) {
    results.raggedFields = fields;
    return K.STOP_RAGGED;
  }
  for (let column = fields; column < columns; column++) setWord(index, K.ROW_ENDS + column, lastEnd(out));
  setWord(index, K.ROW_FLAGS, K.ROW_IRREGULAR);
  return K.STOP_DONE;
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
  const comment = dialect.comment;
  const tailMask = headerTailMask();
  const tail = headerTail();
  const triesQuoted = (options & (K.READ_QUOTES | K.NEEDS_REWRITE)) === K.READ_QUOTES && delimiter !== K.LF;
  const triesPlain =
    longestRow >= LONGEST_PLAIN_ROW && !comment && !(options & (K.NEEDS_REWRITE | K.TRAILING_DELIMITER));
  let skipped = 0;
  let stop = K.STOP_DONE;

  // The previous row's flags. After a row with quotes, the plain path is not tried, since it would likely fail.
  let flags: usize = 0;
  let mayFollowBlank = (options & K.MAY_FOLLOW_BLANK) !== 0;
  while (row < limit && index < indexLimit) {
    if (!flags && triesPlain && !mayFollowBlank) {
      index = scanPlainRows(row, limit, end, index, indexLimit, delimiter, rowSize, tailMask, tail);
      row = results.next;
      if (row >= limit || index >= indexLimit) break;
    }
    setWord(index, K.ROW_BEFORE, row - 1);
    const isComment = comment !== 0 && byteAt(skipFileMarks(row, delimiter)) === comment;
    let out = triesQuoted && !isComment ? scanQuotedRow(row, end, index, delimiter) : 0;
    if (!out) out = scanAnyRow(row, end, index, isComment ? K.LF : delimiter, isComment ? 0 : options);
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
    // Every batch starts with a row that may follow a blank line, which must not cost it the check for UTF-8.
    if (!mayFollowBlank || !isAscii(row, at)) results.isAscii = false;

    flags = wordAt(index, K.ROW_FLAGS);
    if (isComment && !isAscii(row, at)) {
      // A comment need not be valid text, so this one gets a batch without rows, which is not checked.
      if (index > first) break;
      limit = next;
    }
    if (isComment || (options & K.SKIP_BLANK && mayBeBlank(row, delimiter) && isBlank(row, at, delimiter))) {
      skipped++;
      mayFollowBlank = dialect.nameCount > 0;
    } else if (columns === K.ANY_COLUMNS) mayFollowBlank = false;
    else if (tailOf(at, tailMask) === tail && isHeaderCopy(row, at, delimiter)) skipped++;
    else {
      if (mayFollowBlank && holdsNames(index, fieldsIn(index, out))) stop = K.STOP_HOLDS_NAMES;
      else if (out - index !== rowSize || results.spansLines || options & K.TRAILING_DELIMITER)
        stop = fitRow(row, end, index, out, delimiter, columns, options);
      if (stop !== K.STOP_DONE) {
        results.afterRagged = next;
        break;
      }
      mayFollowBlank = false;
      index += rowSize;
    }
    row = next;
  }

  results.next = row;
  results.count = (index - first) / rowSize;
  results.skippedLines = skipped;
  return stop;
}

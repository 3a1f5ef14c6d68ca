// Finds the quotes of an indexed row that are valid by RFC 4180, but were probably meant otherwise.

import { byteAt } from "../common/bytes";
import { BACKSLASH, SPACE, TAB } from "../layout";
import { delimiterAt, isLineBreak } from "./dialect";
import { isQuoted, rawTextEnd, textStart } from "./fields";
import { isBlank } from "./line-kinds";

/** Whether [at, end) spans lines that have `columns` fields each, with `before` and `after` more at its two ends. */
function spansFullRows(at: usize, end: usize, delimiter: i32, before: i32, after: i32, columns: i32): boolean {
  let fields = before + 1;
  let line: usize = 0; // Where the current line starts, unless it is the first.
  while (at < end) {
    const size = delimiterAt(at, delimiter);
    if (size) fields++;
    else if (isLineBreak(byteAt(at))) {
      if (fields !== columns && !(line && isBlank(line, at, delimiter))) return false;
      fields = 1;
      line = at + 1;
    }
    at += max<usize>(size, 1);
  }
  return line !== 0 && fields + after === columns;
}

/** Whether only spaces lie between `at` and the next delimiter or line break. */
function isEndOfCell(at: usize, delimiter: i32): boolean {
  while (byteAt(at) === SPACE && !delimiterAt(at, delimiter)) at++;
  return isLineBreak(byteAt(at)) || delimiterAt(at, delimiter) > 0;
}

/** The opening quote of a field that may be several rows between two stray quotes, or 0. */
export function quoteThatMergesRows(row: usize, fields: i32, columns: i32, delimiter: i32): usize {
  for (let column = 0; column < fields; column++) {
    if (!isQuoted(row, column)) continue;
    const text = textStart(row, column);
    if (delimiter !== TAB && !isEndOfCell(text, delimiter)) continue;
    if (spansFullRows(text, rawTextEnd(row, column, text), delimiter, column, fields - 1 - column, columns))
      return text - 1;
  }
  return 0;
}

/** The opening quote of a field whose closing quote follows a backslash, or 0. */
export function quoteClosedAfterBackslash(row: usize, fields: i32): usize {
  for (let column = 0; column < fields; column++) {
    const text = textStart(row, column);
    if (isQuoted(row, column) && byteAt(rawTextEnd(row, column, text) - 1) === BACKSLASH) return text - 1;
  }
  return 0;
}

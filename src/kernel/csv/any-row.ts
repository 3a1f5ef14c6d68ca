// Indexes a row however it is quoted. All rules of quoting are here; the other paths are only faster for common rows.

import { BLOCK, byteAt, dropSpaces, maskOf, maskOfBreaksOr, setWord, splat, WORD, wordAt } from "../common/bytes";
import { results } from "../common/results";
import * as K from "../layout";
import { delimiterAt, dialect, escapeAt, isLineBreak } from "./dialect";
import { ENDS_OFFSET, WIDEST_ROW } from "./fields";
import { skipFileMarks } from "./line-kinds";
import { indexDelimiters } from "./plain-rows";

const EVEN_BITS: u64 = ~u64(0) / 3;
const QUOTED_FIELD: usize = ~usize(K.ADDRESS_MASK);
/** More text is read to see whether a field closes with backslash escapes, until this much has been searched. */
const ESCAPE_LOOKAHEAD: usize = 65536;

/** The first quote from `at` that is not doubled, or an address from `end` on if there is none. */
function closingQuote(at: usize, end: usize): usize {
  const quote = splat(K.QUOTE);
  while (at < end) {
    const quotes = maskOf(at, quote);
    // Adding a run's first bit carries to the bit after it. The run is odd if those two differ in parity.
    const starts = quotes & ~(quotes << 1);
    const afterOddRuns =
      ~quotes & (((quotes + (starts & EVEN_BITS)) & ~EVEN_BITS) | ((quotes + (starts & ~EVEN_BITS)) & EVEN_BITS));
    if (afterOddRuns) return at + usize(ctz(afterOddRuns)) - 1;
    // A last quote without its pair in this block starts the next one.
    at += BLOCK - usize(clz(~quotes) & 1);
  }
  return at;
}

/** Like `closingQuote`, where a backslash escapes a quote too. */
function closingQuoteWithEscapes(at: usize, end: usize, delimiter: i32): usize {
  while (at < end) {
    if (byteAt(at) !== K.QUOTE) at += max<usize>(escapeAt(at, delimiter), 1);
    else if (byteAt(at + 1) === K.QUOTE) at += 2;
    else break;
  }
  return at;
}

function endsField(at: usize, delimiter: i32): boolean {
  return delimiterAt(at, delimiter) > 0 || isLineBreak(byteAt(at));
}

/** Skips a closing quote and the spaces after it. */
function afterQuote(at: usize, delimiter: i32): usize {
  do at++;
  while (byteAt(at) === K.SPACE && !delimiterAt(at, delimiter));
  return at;
}

function holdsSeparator(from: usize, to: usize, delimiter: i32): boolean {
  while (from < to && !endsField(from, delimiter)) from++;
  return from < to;
}

function holdsEscapedQuote(from: usize, last: usize): boolean {
  while (from < last && (byteAt(from) !== K.BACKSLASH || byteAt(from + 1) !== K.QUOTE)) from++;
  return from < last;
}

/** The STOP_ code for a quoted field that does not end at `closing`, or STOP_DONE if its quotes are plain text. */
export function quoteFault(opening: usize, closing: usize, end: usize, delimiter: i32, options: i32): i32 {
  const hasMore = !(options & K.AT_END_OF_FILE);
  // The text may end inside the field, or inside a long delimiter after it.
  if (hasMore && (closing >= end || afterQuote(closing, delimiter) + dialect.longDelimiterSize > end))
    return K.STOP_INCOMPLETE;
  if (options & K.DOUBT_BACKSLASHES && holdsEscapedQuote(opening, min(closing, end))) {
    const escaped = closingQuoteWithEscapes(opening + 1, end, delimiter);
    const after = escaped < end ? afterQuote(escaped, delimiter) : end;
    if (hasMore && after + dialect.longDelimiterSize >= end && end - closing < ESCAPE_LOOKAHEAD)
      return K.STOP_INCOMPLETE;
    if (escaped < end && endsField(after, delimiter)) return K.STOP_BACKSLASH;
  }
  if (closing >= end) return K.STOP_UNCLOSED_QUOTE;
  return holdsSeparator(opening, closing, delimiter) ? K.STOP_TEXT_AFTER_QUOTE : K.STOP_DONE;
}

/** The last field end that was indexed before `out`. */
export function lastEnd(out: usize): usize {
  return wordAt(out, -1) & K.ADDRESS_MASK;
}

function stopWith(stop: i32, quote: usize): usize {
  results.fault = stop;
  results.quote = quote;
  return 0;
}

/**
 * Indexes the fields of any row, sets its flags, and returns the end of its index. At a fault it sets `results.fault`
 * and returns 0. Each round indexes the delimiters up to the next byte with another meaning, and then handles that.
 */
export function scanAnyRow(row: usize, end: usize, index: usize, delimiter: i32, options: i32): usize {
  // A quote that is plain text still makes a CSV row irregular, since its field needs quotes when it is written.
  const isCsv = delimiter !== K.LF;
  let out = index + ENDS_OFFSET;
  let at = row;
  let lastField: usize = 0; // QUOTED_FIELD if the row's last field is quoted.
  setWord(index, K.ROW_FLAGS, 0);
  results.spansLines = true;
  // A byte order mark inside the file must not hide the quote after it.
  if (options & K.READ_QUOTES && byteAt(skipFileMarks(row, delimiter)) === K.QUOTE) {
    at = skipFileMarks(row, delimiter);
    setWord(index, K.ROW_BEFORE, at - 1);
  }
  while (true) {
    if (out - index > WIDEST_ROW) return stopWith(K.STOP_TOO_WIDE, 0);
    if (byteAt(at) !== K.QUOTE || !isCsv) {
      let stops = maskOfBreaksOr(at, splat(isCsv ? K.QUOTE : K.LF));
      if (options & K.READ_ESCAPES) stops |= maskOf(at, splat(K.BACKSLASH));
      if (options & K.LONG_DELIMITER) stops |= maskOf(at, splat(delimiter));
      out = indexDelimiters(out, at, stops, splat(delimiter));
      at += usize(ctz(stops));
      if (!stops) continue;
      if (isLineBreak(byteAt(at))) break;
      if (byteAt(at) !== K.QUOTE) {
        const size = delimiterAt(at, delimiter);
        if (size) {
          store<u32>(out, u32(at + size - 1));
          out += WORD;
        }
        const escapeSize = options & K.READ_ESCAPES ? escapeAt(at, delimiter) : 0;
        at = min(at + (size || escapeSize || 1), end);
        continue;
      }
    }

    setWord(index, K.ROW_FLAGS, K.ROW_IRREGULAR);
    const opening = at++;
    if (!(options & K.READ_QUOTES)) continue;
    const fieldStart = lastEnd(out) + 1;
    if (dropSpaces(fieldStart, opening) !== fieldStart) continue; // Inside a field, a quote is a character.

    const closing = options & K.READ_ESCAPES ? closingQuoteWithEscapes(at, end, delimiter) : closingQuote(at, end);
    if (closing < end) {
      at = afterQuote(closing, delimiter);
      const size = delimiterAt(at, delimiter);
      if (size) {
        at += size;
        store<u32>(out, u32((at - 1) | QUOTED_FIELD));
        out += WORD;
        continue;
      }
      if (isLineBreak(byteAt(at))) {
        lastField = QUOTED_FIELD;
        break;
      }
    }
    const fault = quoteFault(opening, closing, end, delimiter, options);
    if (fault === K.STOP_INCOMPLETE) {
      results.quote = opening;
      at = end;
      break;
    }
    if (fault !== K.STOP_DONE) return stopWith(fault, opening);
  }
  store<u32>(out, u32(at | lastField));
  return out + WORD;
}

// Indexes a row however it is quoted. All rules of quoting are here; the other paths are only faster for common rows.

import {
  BLOCK,
  byteAt,
  dropSpaces,
  maskOf,
  maskOfAny,
  setWord,
  skipSpaces,
  splat,
  WORD,
  wordAt,
} from "../common/bytes";
import { results } from "../common/results";
import * as K from "../layout";
import { ENDS_OFFSET, WIDEST_ROW } from "./fields";
import { indexDelimiters } from "./plain-rows";

const EVEN_BITS: u64 = ~u64(0) / 3;
const QUOTED_FIELD: usize = ~usize(K.ADDRESS_MASK);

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

function endsField(byte: i32, delimiter: i32): boolean {
  return byte === delimiter || byte === K.LF || byte === K.CR;
}

function holdsSeparator(from: usize, to: usize, delimiter: i32): boolean {
  while (from < to && !endsField(byteAt(from), delimiter)) from++;
  return from < to;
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
 * and returns 0. Each round indexes the delimiters up to the next quote or line break, and then handles that byte.
 */
export function scanAnyRow(row: usize, end: usize, index: usize, delimiter: i32, options: i32): usize {
  // A quote that is plain text still makes a CSV row irregular, since its field needs quotes when it is written.
  const isCsv = delimiter !== K.LF;
  let out = index + ENDS_OFFSET;
  let at = row;
  let lastField: usize = 0; // QUOTED_FIELD if the row's last field is quoted.
  setWord(index, K.ROW_FLAGS, 0);
  while (true) {
    if (out - index > WIDEST_ROW) return stopWith(K.STOP_TOO_WIDE, 0);
    if (byteAt(at) !== K.QUOTE || !isCsv) {
      const stops = maskOfAny(at, splat(K.LF), splat(K.CR), splat(isCsv ? K.QUOTE : K.LF));
      out = indexDelimiters(out, at, stops, splat(delimiter));
      at += usize(ctz(stops));
      if (!stops) continue;
      if (byteAt(at) !== K.QUOTE) break;
    }

    setWord(index, K.ROW_FLAGS, K.ROW_IRREGULAR);
    const opening = at++;
    if (!(options & K.READ_QUOTES)) continue;
    const fieldStart = lastEnd(out) + 1;
    if (dropSpaces(fieldStart, opening) !== fieldStart) continue; // Inside a field, a quote is a character.

    const closing = closingQuote(at, end);
    if (closing >= end) {
      if (options & K.AT_END_OF_FILE) return stopWith(K.STOP_UNCLOSED_QUOTE, opening);
      results.quote = opening;
      at = end;
      break;
    }
    at = delimiter === K.SPACE ? closing + 1 : skipSpaces(closing + 1);
    const after = byteAt(at);
    if (after === delimiter) {
      store<u32>(out, u32(at++ | QUOTED_FIELD));
      out += WORD;
    } else if (after === K.LF || after === K.CR) {
      lastField = QUOTED_FIELD;
      break;
    } else if (holdsSeparator(opening, closing, delimiter)) return stopWith(K.STOP_TEXT_AFTER_QUOTE, opening);
  }
  store<u32>(out, u32(at | lastField));
  return out + WORD;
}

// Indexes a row however it is quoted. All rules of quoting are here; other paths only take the usual rows sooner.

import {
  BLOCK,
  byteAt,
  dropSpaces,
  marks,
  marksOf,
  setResult,
  setWord,
  skipSpaces,
  splat,
  WORD,
  wordAt,
} from "../common/bytes";
import {
  ADDRESS_MASK,
  AT_END_OF_FILE,
  CR,
  LF,
  QUOTE,
  READ_QUOTES,
  RESULT_QUOTE,
  RESULT_STOP,
  ROW_FLAGS,
  ROW_IRREGULAR,
  SPACE,
  STOP_TEXT_AFTER_QUOTE,
  STOP_TOO_WIDE,
  STOP_UNCLOSED_QUOTE,
} from "../layout";
import { ENDS_OFFSET, WIDEST_ROW } from "./fields";
import { indexDelimiters } from "./plain-rows";

const EVEN_BITS: u64 = ~u64(0) / 3;
const QUOTED_FIELD: usize = ~usize(ADDRESS_MASK);

/** The first quote from `at` that is not doubled, or an address from `end` on if there is none. */
function closingQuote(at: usize, end: usize): usize {
  const quote = splat(QUOTE);
  while (at < end) {
    const quotes = marksOf(at, quote);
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
  return byte === delimiter || byte === LF || byte === CR;
}

function holdsSeparator(from: usize, to: usize, delimiter: i32): boolean {
  while (from < to && !endsField(byteAt(from), delimiter)) from++;
  return from < to;
}

/** The last field end that was indexed before `out`. */
export function lastEnd(out: usize): usize {
  return wordAt(out, -1) & ADDRESS_MASK;
}

function stopWith(stop: i32, quote: usize): usize {
  setResult(RESULT_STOP, stop);
  setResult(RESULT_QUOTE, quote);
  return 0;
}

/**
 * Indexes the fields of any row, and returns where their ends end. Sets its flags. At a fault it sets RESULT_STOP,
 * and returns 0. Each round indexes the delimiters up to the next quote or line break, then deals with that.
 */
export function scanAnyRow(row: usize, end: usize, index: usize, delimiter: i32, options: i32): usize {
  // A quote that is plain text still makes a CSV row irregular, since its field needs quotes when it is written.
  const isCsv = delimiter !== LF;
  let out = index + ENDS_OFFSET;
  let at = row;
  let lastField: usize = 0; // QUOTED_FIELD if the row's last field is quoted.
  setWord(index, ROW_FLAGS, 0);
  while (true) {
    if (out - index > WIDEST_ROW) return stopWith(STOP_TOO_WIDE, 0);
    if (byteAt(at) !== QUOTE || !isCsv) {
      const halts = marks(at, splat(LF), splat(CR), splat(isCsv ? QUOTE : LF));
      out = indexDelimiters(out, at, halts, splat(delimiter));
      at += usize(ctz(halts));
      if (!halts) continue;
      if (byteAt(at) !== QUOTE) break;
    }

    setWord(index, ROW_FLAGS, ROW_IRREGULAR);
    const opening = at++;
    if (!(options & READ_QUOTES)) continue;
    const fieldStart = lastEnd(out) + 1;
    if (dropSpaces(fieldStart, opening) !== fieldStart) continue; // Inside a field, a quote is a character.

    const closing = closingQuote(at, end);
    if (closing >= end) {
      if (options & AT_END_OF_FILE) return stopWith(STOP_UNCLOSED_QUOTE, opening);
      setResult(RESULT_QUOTE, opening);
      at = end;
      break;
    }
    at = delimiter === SPACE ? closing + 1 : skipSpaces(closing + 1);
    const after = byteAt(at);
    if (after === delimiter) {
      store<u32>(out, u32(at++ | QUOTED_FIELD));
      out += WORD;
    } else if (after === LF || after === CR) {
      lastField = QUOTED_FIELD;
      break;
    } else if (holdsSeparator(opening, closing, delimiter)) return stopWith(STOP_TEXT_AFTER_QUOTE, opening);
  }
  store<u32>(out, u32(at | lastField));
  return out + WORD;
}

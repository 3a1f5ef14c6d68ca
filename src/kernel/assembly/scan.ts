// Finds the rows and fields of CSV text. All rules of quoting are here; the other paths only take the usual rows sooner.
import {
  ADDRESS_MASK,
  ANY_COLUMNS,
  AT_END_OF_FILE,
  CR,
  LF,
  PAD_SHORT,
  QUOTE,
  READ_QUOTES,
  RESULT_AFTER,
  RESULT_BLANK,
  RESULT_FIELDS,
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
  STOP_TEXT_AFTER_QUOTE,
  STOP_TOO_LONG,
  STOP_TOO_WIDE,
  STOP_UNCLOSED_QUOTE,
  TAB,
} from "../layout";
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
} from "./bytes";
import { ENDS_OFFSET, WIDEST_ROW } from "./fields";
import { scanQuotedRow } from "./quoted-row";

const LONGEST_PLAIN_ROW: usize = 1024;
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

/** Writes the addresses of the delimiters before the first of `halts` to `out`, and returns their end. */
function indexDelimiters(out: usize, at: usize, halts: u64, delimiters: v128): usize {
  for (let ends = marksOf(at, delimiters) & ~halts & (halts - 1); ends; ends &= ends - 1) {
    store<u32>(out, u32(at) + u32(ctz(ends)));
    out += WORD;
  }
  return out;
}

/**
 * Indexes rows for as long as they are the usual kind: whole, of the right width, without a quote, ended by a
 * line feed or CRLF, and with a first character that no blank row has. Leaves the next row in RESULT_NEXT.
 */
export function scanPlainRows(
  row: usize,
  limit: usize,
  end: usize,
  index: usize,
  indexLimit: usize,
  delimiter: i32,
  rowSize: usize,
): usize {
  const delimiters = splat(delimiter);
  const quotes = splat(delimiter === LF ? LF : QUOTE);
  while (row < limit && index < indexLimit && byteAt(row) > SPACE && byteAt(row) !== delimiter) {
    let out = index + ENDS_OFFSET;
    let at = row;
    let halts: u64 = 0;
    do {
      halts = marks(at, splat(LF), splat(CR), quotes);
      out = indexDelimiters(out, at, halts, delimiters);
      at += usize(ctz(halts));
    } while (!halts && at - row < LONGEST_PLAIN_ROW);
    const lineFeed = at + usize(byteAt(at) === CR);
    if (byteAt(lineFeed) !== LF || lineFeed >= end || out + WORD - index !== rowSize) break;
    store<u32>(out, u32(at));
    setWord(index, ROW_FLAGS, 0);
    setWord(index, ROW_BEFORE, row - 1);
    index += rowSize;
    row = lineFeed + 1;
  }
  setResult(RESULT_NEXT, row);
  return index;
}

function endsField(byte: i32, delimiter: i32): boolean {
  return byte === delimiter || byte === LF || byte === CR;
}

function holdsSeparator(from: usize, to: usize, delimiter: i32): boolean {
  while (from < to && !endsField(byteAt(from), delimiter)) from++;
  return from < to;
}

/** The last field end that was indexed before `out`. */
function lastEnd(out: usize): usize {
  return wordAt(out, -1) & ADDRESS_MASK;
}

function stopWith(stop: i32, quote: usize): usize {
  setResult(RESULT_STOP, stop);
  setResult(RESULT_QUOTE, quote);
  return 0;
}

function isBlank(from: usize, to: usize, delimiter: i32): boolean {
  for (; from < to; from++) {
    const byte = byteAt(from);
    if (byte !== delimiter && byte !== SPACE && byte !== TAB) return false;
  }
  return true;
}

/**
 * Indexes the fields of any row, and returns where their ends end. Sets its flags, and RESULT_STOP if it is faulty.
 * Each round indexes the delimiters up to the next quote or line break, then deals with that.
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

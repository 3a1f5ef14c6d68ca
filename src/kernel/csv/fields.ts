// Reads the fields of an indexed row, and writes them out with quotes only where they are needed.

import { anyOf, byteAt, copyWide, dropSpaces, skipSpaces, splat, VECTOR, WORD, wordAt } from "../common/bytes";
import { ADDRESS_MASK, CR, LF, MAX_COLUMNS, QUOTE, ROW_ENDS, ROW_FLAGS, ROW_SPARE_SHIFT, TAG_STRING } from "../layout";
import { dialect, isLineBreak } from "./dialect";

export const ENDS_OFFSET: usize = usize(ROW_ENDS) * WORD;
export const WIDEST_ROW: usize = ENDS_OFFSET + usize(MAX_COLUMNS) * WORD;

export function fieldEnd(row: usize, column: i32): usize {
  return wordAt(row, ROW_ENDS + column) & ADDRESS_MASK;
}

/** A field that pads a short row has no delimiter before it, so its start is limited to its end. */
export function fieldStart(row: usize, column: i32): usize {
  return min(fieldEnd(row, column - 1) + 1, fieldEnd(row, column));
}

export function isQuoted(row: usize, column: i32): boolean {
  return wordAt(row, ROW_ENDS + column) > usize(ADDRESS_MASK);
}

/** Where a field's text starts and ends, without the quotes that it may have and the spaces around those. */
export function textStart(row: usize, column: i32): usize {
  return isQuoted(row, column) ? skipSpaces(fieldStart(row, column)) + 1 : fieldStart(row, column);
}

export function textEnd(row: usize, column: i32, start: usize): usize {
  return isQuoted(row, column) ? dropSpaces(start, fieldEnd(row, column)) - 1 : fieldEnd(row, column);
}

/** Where a field ends before `rewriteRows` has run. Until then, the index has the last byte of a long delimiter. */
export function rawFieldEnd(row: usize, column: i32): usize {
  const end = fieldEnd(row, column);
  return dialect.longDelimiterSize && !isLineBreak(byteAt(end)) ? end + 1 - dialect.longDelimiterSize : end;
}

/** Like `textEnd`, before `rewriteRows` has run. */
export function rawTextEnd(row: usize, column: i32, start: usize): usize {
  return isQuoted(row, column) ? dropSpaces(start, rawFieldEnd(row, column)) - 1 : rawFieldEnd(row, column);
}

/** Whether [at, end) holds a quote, a line break or `delimiter`. */
export function needsQuotes(at: usize, end: usize, delimiter: i32): boolean {
  for (; at < end; at += VECTOR) {
    const bytes = v128.load(at);
    const found = i8x16.bitmask(
      v128.or(anyOf(bytes, splat(QUOTE), splat(LF), splat(CR)), i8x16.eq(bytes, splat(delimiter))),
    );
    if (found) return at + usize(ctz(found)) < end;
  }
  return false;
}

function writeField(out: usize, row: usize, column: i32, delimiter: i32): usize {
  let start = textStart(row, column);
  const end = textEnd(row, column, start);
  if (!needsQuotes(start, end, delimiter)) return copyWide(out, start, end - start);
  if (isQuoted(row, column)) return copyWide(out, start - 1, end - start + 2);
  store<u8>(out++, QUOTE);
  for (; start < end; start++) {
    if (byteAt(start) === QUOTE) store<u8>(out++, QUOTE);
    store<u8>(out++, load<u8>(start));
  }
  store<u8>(out, QUOTE);
  return out + 1;
}

export function writeFields(out: usize, row: usize, first: i32, last: i32, delimiter: i32): usize {
  for (let column = first; column <= last; column++) {
    out = writeField(out, row, column, delimiter);
    store<u8>(out++, delimiter);
  }
  return out - 1;
}

/** Copies a quoted field's text, with one quote for each pair. */
export function undoubleQuotes(out: usize, at: usize, end: usize): usize {
  for (; at < end; at++) {
    store<u8>(out++, load<u8>(at));
    if (byteAt(at) === QUOTE) at++;
  }
  return out;
}

/** Writes the fields of a delimited row as the strings of a tagged one. */
export function tagFields(out: usize, row: usize, first: i32, last: i32): usize {
  for (let column = first; column <= last; column++) {
    const start = textStart(row, column);
    const end = textEnd(row, column, start);
    store<u8>(out++, TAG_STRING);
    out = isQuoted(row, column) ? undoubleQuotes(out, start, end) : copyWide(out, start, end - start);
  }
  return out;
}

/** Like `tagFields`, for unquoted fields: each delimiter becomes a tag. */
export function tagPlainFields(out: usize, row: usize, first: i32, last: i32, delimiter: i32): usize {
  const start = fieldEnd(row, first - 1) + 1;
  const size = fieldEnd(row, last) - start;
  store<u8>(out++, TAG_STRING);
  for (let done: usize = 0; done < size; done += VECTOR) {
    const bytes = v128.load(start + done);
    v128.store(out + done, v128.bitselect(splat(TAG_STRING), bytes, i8x16.eq(bytes, splat(delimiter))));
  }
  return out + size;
}

/** Copies the fields of a row that is ROW_ONLY_WRAPPED, without their quotes. */
export function copyUnwrapped(out: usize, row: usize, first: i32, last: i32, delimiter: i32): usize {
  for (let column = first; column <= last; column++) {
    const quote = usize(isQuoted(row, column));
    const start = fieldEnd(row, column - 1) + 1 + quote;
    out = copyWide(out, start, fieldEnd(row, column) - quote - start);
    store<u8>(out++, delimiter);
  }
  return out - 1;
}

/** Copies the fields of a row that is ROW_WELL_QUOTED, without the quotes that they do not need. */
export function copyWellQuoted(out: usize, row: usize, first: i32, last: i32): usize {
  let start = fieldEnd(row, first - 1) + 1;
  for (let spare = u32(wordAt(row, ROW_FLAGS)) >> ROW_SPARE_SHIFT; spare; spare &= spare - 1) {
    const column = i32(ctz(spare));
    if (column < first || column > last) continue;
    const text = fieldEnd(row, column - 1) + 2;
    out = copyWide(out, start, text - 1 - start);
    start = fieldEnd(row, column);
    out = copyWide(out, text, start - 1 - text);
  }
  return copyWide(out, start, fieldEnd(row, last) - start);
}

/** Copies unquoted fields with another delimiter. Returns 0 if one of them holds that, and so needs quotes. */
export function copyRedelimited(out: usize, start: usize, end: usize, from: i32, to: i32): usize {
  for (let at = start; at < end; at += VECTOR) {
    const bytes = v128.load(at);
    const clashes = i8x16.bitmask(i8x16.eq(bytes, splat(to)));
    if (clashes && at + usize(ctz(clashes)) < end) return 0;
    v128.store(out + at - start, v128.bitselect(splat(to), bytes, i8x16.eq(bytes, splat(from))));
  }
  return out + end - start;
}

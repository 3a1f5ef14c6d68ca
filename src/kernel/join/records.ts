// Makes records from rows, and walks them.

import { copyWide, setResult, setWord, WORD, wordAt } from "../common/bytes";
import { copyRedelimited, copyUnwrapped, copyWellQuoted, fieldEnd, fieldStart, writeFields } from "../csv/fields";
import {
  ORIGIN_BYTES,
  PACKING_COLUMNS,
  PACKING_DELIMITER,
  PACKING_KEY_PARTS,
  PACKING_LISTS,
  PACKING_OUTPUT_DELIMITER,
  PACKING_PIECES,
  RECORD_SIZE_MASK,
  RESULT_LONGEST,
  RESULT_RECORDS,
} from "../join-layout";
import {
  ITEM_BYTES,
  ITEM_KEY,
  ITEM_TAG,
  RESULT_NEXT,
  ROW_ENDS,
  ROW_FLAGS,
  ROW_ONLY_WRAPPED,
  ROW_WELL_QUOTED,
} from "../layout";
import { hasUsualRules, writeKey, writeUsualKey } from "./row-key";

export function recordSize(record: usize): usize {
  return wordAt(record, 0) & RECORD_SIZE_MASK;
}

/** Whether output with the row's own delimiter has its fields just as they are written. */
function isCopyable(row: usize): boolean {
  return !(wordAt(row, ROW_FLAGS) & ~ROW_WELL_QUOTED);
}

function copyColumns(out: usize, row: usize, first: i32, last: i32): usize {
  const start = fieldEnd(row, first - 1) + 1;
  return copyWide(out, start, fieldEnd(row, last) - start);
}

function writeColumns(out: usize, row: usize, first: i32, last: i32, from: i32, to: i32): usize {
  const flags = wordAt(row, ROW_FLAGS);
  if (from === to) {
    if (!flags) return copyColumns(out, row, first, last);
    if (flags === ROW_ONLY_WRAPPED) return copyUnwrapped(out, row, first, last, to);
    if (flags & ROW_WELL_QUOTED) return copyWellQuoted(out, row, first, last);
  } else if (!flags) {
    const copied = copyRedelimited(out, fieldEnd(row, first - 1) + 1, fieldEnd(row, last), from, to);
    if (copied) return copied;
  }
  return writeFields(out, row, first, last, to);
}

/** Writes a row's pieces at `out`, as `list` describes them, and returns their end. */
export function writePieces(packing: usize, list: usize, row: usize, toOrigin: f64, record: usize, out: usize): usize {
  const from = i32(wordAt(packing, PACKING_DELIMITER));
  const to = i32(wordAt(packing, PACKING_OUTPUT_DELIMITER));
  for (let piece = 0; piece < i32(wordAt(packing, PACKING_PIECES)); piece++) {
    setWord(record, piece, out - record);
    let ranges = wordAt(list, 0);
    if (ranges === 0) {
      store<i64>(out, bswap<i64>(i64(toOrigin) + i64(fieldStart(row, 0))));
      out += ORIGIN_BYTES;
    }
    for (list += WORD; ranges > 0; ranges--) {
      out = writeColumns(out, row, i32(wordAt(list, 0)), i32(wordAt(list, 1)), from, to);
      store<u8>(out, to);
      out += usize(ranges > 1);
      list += 2 * WORD;
    }
  }
  return out;
}

/**
 * Packs rows for as long as they have a usual key and their piece, if any, is one copy. It makes no call, which
 * would cost it its registers. Leaves the next row in RESULT_NEXT.
 */
export function packPlainly(packing: usize, list: usize, row: usize, end: usize, rowSize: usize, out: usize): usize {
  const hasPiece = wordAt(packing, PACKING_PIECES) > 0;
  for (; row < end && (!hasPiece || isCopyable(row)); row += rowSize) {
    let next = writeUsualKey(out + WORD, row, packing);
    if (!next) break;
    if (hasPiece) next = copyColumns(next, row, i32(wordAt(list, 1)), i32(wordAt(list, 2)));
    setWord(out, 0, next - out);
    out = next;
  }
  setResult(RESULT_NEXT, row);
  return out;
}

/** Writes a record at `out` for each indexed row, and returns their end. A row's origin is its address plus `toOrigin`. */
export function pack(packing: usize, row: usize, rows: i32, toOrigin: f64, out: usize): usize {
  const pieces = wordAt(packing, PACKING_PIECES);
  const keyOffset = max<usize>(1, pieces) * WORD;
  const list = packing + (usize(PACKING_LISTS) + wordAt(packing, PACKING_KEY_PARTS)) * WORD;
  const keepsDelimiter = wordAt(packing, PACKING_DELIMITER) === wordAt(packing, PACKING_OUTPUT_DELIMITER);
  const isOneCopy = keepsDelimiter && pieces === 1 && wordAt(list, 0) === 1;
  const rowSize = (usize(ROW_ENDS) + wordAt(packing, PACKING_COLUMNS)) * WORD;
  const end = row + usize(rows) * rowSize;
  const mayBeUsual = hasUsualRules(packing);
  for (; row < end; row += rowSize) {
    const record = out;
    const usualEnd = mayBeUsual ? writeUsualKey(record + keyOffset, row, packing) : 0;
    const needsOneCopy = isOneCopy && isCopyable(row);
    if (usualEnd && (pieces === 0 || needsOneCopy)) {
      // This row starts a run of plain ones, most likely a long one.
      out = packPlainly(packing, list, row, end, rowSize, out);
      row = wordAt(0, RESULT_NEXT) - rowSize;
      continue;
    }
    out = usualEnd || writeKey(record + keyOffset, row, packing);
    if (needsOneCopy) out = copyColumns(out, row, i32(wordAt(list, 1)), i32(wordAt(list, 2)));
    else out = writePieces(packing, list, row, toOrigin, record, out);
    setWord(record, 0, out - record);
  }
  return out;
}

/**
 * The end of the whole records in [record, end) that fit in `room`, when each takes `overhead` bytes beside its
 * own. Two always fit. Sets RESULT_RECORDS and RESULT_LONGEST.
 */
export function fitRecords(record: usize, end: usize, room: i32, overhead: i32): usize {
  let count = 0;
  let longest: usize = 0;
  for (; record + WORD <= end; count++) {
    const size = recordSize(record);
    room -= i32(size) + overhead;
    if (record + size > end || (room < 0 && count >= 2)) break;
    longest = max(longest, size);
    record += size;
  }
  setResult(RESULT_RECORDS, count);
  setResult(RESULT_LONGEST, longest);
  return record;
}

/** Writes an item for each record, tagged with its address, and returns their end. */
export function listRecords(record: usize, end: usize, keyOffset: usize, item: usize): usize {
  for (; record < end; record += recordSize(record)) {
    setWord(item, ITEM_KEY, record + keyOffset);
    setWord(item, ITEM_TAG, record);
    item += ITEM_BYTES;
  }
  return item;
}

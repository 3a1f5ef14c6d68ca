// Makes records from indexed rows, and walks through them. ../join-layout.ts shows the layout of a record.

import { copyWide, setWord, WORD, wordAt } from "../common/bytes";
import { results } from "../common/results";
import { ITEM_BYTES, itemAt } from "../common/sort";
import {
  copyRedelimited,
  copyUnwrapped,
  copyWellQuoted,
  fieldEnd,
  fieldStart,
  tagFields,
  tagPlainFields,
  writeFields,
} from "../csv/fields";
import { ORIGIN_BYTES, RECORD_SIZE_MASK } from "../join-layout";
import { ROW_DISTANCE_SHIFT, ROW_ENDS, ROW_FLAGS, ROW_ONLY_WRAPPED, ROW_WELL_QUOTED, TAGGED } from "../layout";
import { Packing, PIECE_DELIMITER, PIECE_FIRST, PIECE_LAST, PIECE_RANGES } from "./packing";
import { hasSimpleRules, writeKey, writeSimpleKey } from "./row-key";

/** This bit is set in the size of a table's record once it has found a partner. */
const MATCHED: usize = ~usize(RECORD_SIZE_MASK);

export function recordSize(record: usize): usize {
  return load<usize>(record) & RECORD_SIZE_MASK;
}

export function isMatched(record: usize): boolean {
  return (load<usize>(record) & MATCHED) !== 0;
}

export function markMatched(record: usize): void {
  store<usize>(record, load<usize>(record) | MATCHED);
}

/** Whether the row's text can be copied unchanged to an output with the same delimiter. */
function isCopyable(row: usize): boolean {
  return !(wordAt(row, ROW_FLAGS) & ~ROW_WELL_QUOTED);
}

function copyColumns(out: usize, row: usize, first: i32, last: i32): usize {
  const start = fieldEnd(row, first - 1) + 1;
  return copyWide(out, start, fieldEnd(row, last) - start);
}

function copyTagged(out: usize, row: usize, first: i32, last: i32): usize {
  const start = fieldEnd(row, first - 1);
  return copyWide(out, start, fieldEnd(row, last) - start);
}

function writeColumns(out: usize, row: usize, first: i32, last: i32, from: i32, to: i32): usize {
  const flags = wordAt(row, ROW_FLAGS);
  if (to === TAGGED) {
    if (from === TAGGED) return copyTagged(out, row, first, last);
    return flags ? tagFields(out, row, first, last) : tagPlainFields(out, row, first, last, from);
  }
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

/** Writes a row's pieces at `out`, and returns their end. */
export function writePieces(packing: Packing, row: usize, toOrigin: f64, record: usize, out: usize): usize {
  const from = packing.delimiter;
  let list = packing.pieces;
  for (let piece = 0; piece < packing.pieceCount; piece++) {
    setWord(record, piece, out - record);
    const to = i32(wordAt(list, PIECE_DELIMITER));
    let ranges = wordAt(list, PIECE_RANGES);
    if (ranges === 0) {
      const place = from === TAGGED ? wordAt(row, ROW_FLAGS) >> ROW_DISTANCE_SHIFT : fieldStart(row, 0);
      store<i64>(out, bswap<i64>(i64(toOrigin) + i64(place)));
      out += ORIGIN_BYTES;
    }
    for (list += PIECE_FIRST * WORD; ranges > 0; ranges--) {
      out = writeColumns(out, row, i32(wordAt(list, 0)), i32(wordAt(list, 1)), from, to);
      store<u8>(out, to);
      out += usize(ranges > 1 && to !== TAGGED);
      list += 2 * WORD;
    }
  }
  return out;
}

/**
 * The fast path of `pack`, for rows with a simple key and at most one piece, which is copied unchanged. It calls no
 * function that is not inlined, so that its variables stay in registers. Leaves the next row in `results.next`.
 */
export function packFast(packing: Packing, list: usize, row: usize, end: usize, rowSize: usize, out: usize): usize {
  const hasPiece = packing.pieceCount > 0;
  for (; row < end && (!hasPiece || isCopyable(row)); row += rowSize) {
    let next = writeSimpleKey(out + WORD, row, packing);
    if (!next) break;
    if (hasPiece) next = copyColumns(next, row, i32(wordAt(list, PIECE_FIRST)), i32(wordAt(list, PIECE_LAST)));
    setWord(out, 0, next - out);
    out = next;
  }
  results.next = row;
  return out;
}

/** Like `packFast`, for tagged rows with one tagged piece of any columns. */
export function packTagged(packing: Packing, list: usize, row: usize, end: usize, rowSize: usize, out: usize): usize {
  const ranges = list + PIECE_FIRST * WORD;
  const rangesEnd = ranges + 2 * WORD * wordAt(list, PIECE_RANGES);
  for (; row < end; row += rowSize) {
    let next = writeSimpleKey(out + WORD, row, packing);
    if (!next) break;
    for (let range = ranges; range < rangesEnd; range += 2 * WORD) {
      next = copyTagged(next, row, i32(wordAt(range, 0)), i32(wordAt(range, 1)));
    }
    setWord(out, 0, next - out);
    out = next;
  }
  results.next = row;
  return out;
}

/**
 * Writes a record at `out` for each indexed row, and returns their end. A row's origin is `toOrigin` plus its address,
 * or if it is tagged, plus the distance in its flags.
 */
export function pack(packing: Packing, row: usize, rows: i32, toOrigin: f64, out: usize): usize {
  const pieces = packing.pieceCount;
  const keyOffset = max<usize>(1, pieces) * WORD;
  const list = packing.pieces;
  const keepsDelimiter = packing.delimiter === i32(wordAt(list, PIECE_DELIMITER));
  const isOneCopy = keepsDelimiter && pieces === 1 && wordAt(list, PIECE_RANGES) === 1;
  const staysTagged = keepsDelimiter && packing.delimiter === TAGGED && pieces === 1 && wordAt(list, PIECE_RANGES) > 0;
  const rowSize = (usize(ROW_ENDS) + packing.columns) * WORD;
  const end = row + usize(rows) * rowSize;
  const mayBeSimple = hasSimpleRules(packing);
  for (; row < end; row += rowSize) {
    const record = out;
    const simpleEnd = mayBeSimple ? writeSimpleKey(record + keyOffset, row, packing) : 0;
    const needsOneCopy = isOneCopy && isCopyable(row);
    if (simpleEnd && (pieces === 0 || needsOneCopy || staysTagged)) {
      // The rows that follow are likely to suit the fast path too.
      if (staysTagged) out = packTagged(packing, list, row, end, rowSize, out);
      else out = packFast(packing, list, row, end, rowSize, out);
      row = results.next - rowSize;
      continue;
    }
    out = simpleEnd || writeKey(record + keyOffset, row, packing);
    if (needsOneCopy) out = copyColumns(out, row, i32(wordAt(list, PIECE_FIRST)), i32(wordAt(list, PIECE_LAST)));
    else out = writePieces(packing, row, toOrigin, record, out);
    setWord(record, 0, out - record);
  }
  return out;
}

/**
 * The end of the whole records in [record, end) that fit in `room`, when each takes `overhead` bytes beside its
 * own. The first two are taken even if they do not fit. Sets `results.count` and `results.longest`.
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
  results.count = count;
  results.longest = longest;
  return record;
}

/** Writes a sort item for each record, tagged with its address, and returns their end. */
export function listRecords(record: usize, end: usize, keyOffset: usize, item: usize): usize {
  for (; record < end; record += recordSize(record)) {
    itemAt(item).key = record + keyOffset;
    itemAt(item).tag = record;
    item += ITEM_BYTES;
  }
  return item;
}

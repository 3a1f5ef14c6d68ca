// Makes records from rows, and cuts them into partitions.
import {
  ORIGIN_BYTES,
  PACKING_COLUMNS,
  PACKING_DELIMITER,
  PACKING_KEY_PARTS,
  PACKING_LISTS,
  PACKING_OUTPUT_DELIMITER,
  PACKING_PIECES,
  PARTITION_GAP,
  RECORD_SIZE_MASK,
  RESULT_LONGEST,
  RESULT_RECORDS,
} from "../join-layout";
import { ITEM_BYTES, ITEM_KEY, ITEM_TAG, ROW_ENDS, ROW_FLAGS } from "../layout";
import { add, copyWide, setResult, setWord, startsFromSizes, WORD, wordAt } from "./bytes";
import { copyRedelimited, fieldEnd, fieldStart, writeFields } from "./fields";
import { compareKeys, hashBytes, hashKey, keySize, sameKey } from "./keys";
import { writeKey } from "./row-key";

/** Fixed, since the order of the output follows from the partitions. */
const PARTITION_SEED = 1;

export function recordSize(record: usize): usize {
  return wordAt(record, 0) & RECORD_SIZE_MASK;
}

function copyColumns(out: usize, row: usize, first: i32, last: i32): usize {
  const start = fieldEnd(row, first - 1) + 1;
  return copyWide(out, start, fieldEnd(row, last) - start);
}

function writeColumns(out: usize, row: usize, first: i32, last: i32, from: i32, to: i32): usize {
  if (!wordAt(row, ROW_FLAGS)) {
    if (from === to) return copyColumns(out, row, first, last);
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

/** Writes a record at `out` for each indexed row, and returns their end. A row's origin is its address plus `toOrigin`. */
export function pack(packing: usize, row: usize, rows: i32, toOrigin: f64, out: usize): usize {
  const pieces = wordAt(packing, PACKING_PIECES);
  const keyOffset = max<usize>(1, pieces) * WORD;
  const list = packing + (usize(PACKING_LISTS) + wordAt(packing, PACKING_KEY_PARTS)) * WORD;
  const keepsDelimiter = wordAt(packing, PACKING_DELIMITER) === wordAt(packing, PACKING_OUTPUT_DELIMITER);
  const isOneCopy = keepsDelimiter && pieces === 1 && wordAt(list, 0) === 1;
  const rowSize = (usize(ROW_ENDS) + wordAt(packing, PACKING_COLUMNS)) * WORD;
  for (const end = row + usize(rows) * rowSize; row < end; row += rowSize) {
    const record = out;
    out = writeKey(record + keyOffset, row, packing);
    if (isOneCopy && !wordAt(row, ROW_FLAGS)) out = copyColumns(out, row, i32(wordAt(list, 1)), i32(wordAt(list, 2)));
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

/**
 * Keys up to splitter n go to partition n. With twice as many partitions, those below it go to 2n and those equal
 * to it to 2n + 1. `splitters` holds their count, then their addresses.
 */
function rangeOf(key: usize, splitters: usize, partitions: i32): i32 {
  const count = i32(wordAt(splitters, 0));
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >> 1;
    if (compareKeys(wordAt(splitters, 1 + middle), key, 0) < 0) low = middle + 1;
    else high = middle;
  }
  if (partitions === count + 1) return low;
  return 2 * low + i32(low < count && sameKey(wordAt(splitters, 1 + low), key));
}

/**
 * Copies records to `out` by partition, keeping their order: by hash, or by range if `splitters` lists the addresses
 * of sorted keys. `bounds` gets each partition's start and, after all those, each one's end. `chosen` is scratch
 * space of 2 bytes a record.
 */
export function scatter(
  start: usize,
  end: usize,
  keyOffset: usize,
  partitions: i32,
  splitters: usize,
  chosen: usize,
  bounds: usize,
  out: usize,
): void {
  const ends = bounds + usize(partitions) * WORD;
  memory.fill(ends, 0, ends - bounds);
  let choice = chosen;
  for (let record = start; record < end; record += recordSize(record)) {
    const key = record + keyOffset;
    let partition = 0;
    if (splitters) partition = rangeOf(key, splitters, partitions);
    else {
      // Rows without a key match nothing, so they are spread by their contents instead of making one partition large.
      const hash = keySize(key) ? hashKey(key, PARTITION_SEED) : hashBytes(record, recordSize(record), PARTITION_SEED);
      partition = i32((u64(hash) * u64(partitions)) >> 32);
    }
    add(ends, partition, recordSize(record));
    store<u16>(choice, partition);
    choice += 2;
  }
  startsFromSizes(ends, partitions, out, PARTITION_GAP);
  memory.copy(bounds, ends, ends - bounds);
  for (let record = start; record < end; record += recordSize(record)) {
    const partition = i32(load<u16>(chosen));
    setWord(ends, partition, copyWide(wordAt(ends, partition), record, recordSize(record)));
    chosen += 2;
  }
}

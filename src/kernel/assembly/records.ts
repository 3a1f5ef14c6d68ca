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
import { copyWide, setResult, setWord, startsFromSizes, WORD, wordAt } from "./bytes";
import { copyRedelimited, fieldEnd, fieldStart, writeFields } from "./fields";
import { compareKeys, hashKey, keySize, sameKey } from "./keys";
import { writeKey } from "./row-key";

/** Fixed, since the order of the output follows from the partitions. */
const PARTITION_SEED = 1;

export function recordSize(record: usize): usize {
  return wordAt(record, 0) & RECORD_SIZE_MASK;
}

function writeColumns(out: usize, row: usize, first: i32, last: i32, from: i32, to: i32): usize {
  if (!wordAt(row, ROW_FLAGS)) {
    const start = fieldEnd(row, first - 1) + 1;
    const end = fieldEnd(row, last);
    if (from === to) return copyWide(out, start, end - start);
    const copied = copyRedelimited(out, start, end, from, to);
    if (copied) return copied;
  }
  return writeFields(out, row, first, last, to);
}

/** Writes a record at `out` for each indexed row, and returns their end. A row's origin is its address plus `toOrigin`. */
export function pack(packing: usize, row: usize, rows: i32, toOrigin: f64, out: usize): usize {
  const from = i32(wordAt(packing, PACKING_DELIMITER));
  const to = i32(wordAt(packing, PACKING_OUTPUT_DELIMITER));
  const pieces = i32(wordAt(packing, PACKING_PIECES));
  const rowSize = (usize(ROW_ENDS) + wordAt(packing, PACKING_COLUMNS)) * WORD;
  for (; rows > 0; rows--) {
    const record = out;
    out = writeKey(record + usize(max(1, pieces)) * WORD, row, packing);
    let word = PACKING_LISTS + i32(wordAt(packing, PACKING_KEY_PARTS));
    for (let piece = 0; piece < pieces; piece++) {
      setWord(record, piece, out - record);
      let ranges = wordAt(packing, word++);
      if (ranges === 0) {
        store<i64>(out, bswap<i64>(i64(toOrigin) + i64(fieldStart(row, 0))));
        out += ORIGIN_BYTES;
      }
      for (; ranges > 0; ranges--) {
        out = writeColumns(out, row, i32(wordAt(packing, word)), i32(wordAt(packing, word + 1)), from, to);
        store<u8>(out, to);
        out += usize(ranges > 1);
        word += 2;
      }
    }
    setWord(record, 0, out - record);
    row += rowSize;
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

/** Keys below splitter n go to partition 2n, and those equal to it to 2n + 1. */
function rangeOf(key: usize, splitters: usize, count: i32): i32 {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >> 1;
    if (compareKeys(wordAt(splitters, middle), key, 0) < 0) low = middle + 1;
    else high = middle;
  }
  return 2 * low + i32(low < count && sameKey(wordAt(splitters, low), key));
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
    if (splitters) partition = rangeOf(key, splitters, partitions >> 1);
    // Rows without a key match nothing, so they are spread evenly instead of making one partition large.
    else if (!keySize(key)) partition = i32((choice - chosen) / 2) % partitions;
    else partition = i32((u64(hashKey(key, PARTITION_SEED)) * u64(partitions)) >> 32);
    setWord(ends, partition, wordAt(ends, partition) + recordSize(record));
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

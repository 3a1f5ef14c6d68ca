// Estimates the bytes that a join's pairs will take, before any is written. A pair is as large as its two records.
import { WORD } from "../common/bytes";
import { FOUND } from "../common/slots";
import { BUCKET_BYTES, TOTAL_BYTES } from "../join-layout";
import { hitAddress } from "./hits";
import { recordSize } from "./records";
import { ENTRY_BYTES, entryAt, HashTable, lookUpBlock } from "./table";

/**
 * A count sketch (Alon, Matias and Szegedy) of one side. Each record is added to the bucket that its key's hash
 * chooses, or subtracted from it. In the product of two sides' sketches equal keys add up, and others cancel out.
 *
 *   bucket:  | records, as i32 | their bytes, as i32 |      one i64, so that a record takes one addition
 *   total:   | records, as f64 | their bytes, as f64 |
 */
@unmanaged
export class Sketch {
  buckets: usize;
  /** The number of buckets, which is a power of 2, less 1. */
  mask: u32;
}

/** The hash's lowest bit is the sign, the next ones choose the bucket, and the highest ones choose the partition. */
export function addToSketch(sketch: Sketch, hash: u32, size: usize): void {
  const bucket = sketch.buckets + usize((hash >> 1) & sketch.mask) * BUCKET_BYTES;
  const sign = 1 - 2 * i64(hash & 1);
  store<i64>(bucket, load<i64>(bucket) + sign * ((i64(size) << 32) + 1));
}

/** Adds the buckets in [bucket, end) to the totals at `total`. */
export function addBuckets(total: usize, bucket: usize, end: usize): void {
  for (; bucket < end; bucket += BUCKET_BYTES) {
    const records = i64(load<i32>(bucket));
    const bytes = (load<i64>(bucket) - records) >> 32;
    v128.store(total, f64x2.add(v128.load(total), f64x2(f64(records), f64(bytes))));
    total += TOTAL_BYTES;
  }
}

/** The bytes of the pairs, from the totals of the left side and those of the right, which follow them. */
export function multiplyTotals(left: usize, firstRight: usize): f64 {
  let bytes: f64 = 0;
  for (let right = firstRight; left < firstRight; left += TOTAL_BYTES) {
    bytes += load<f64>(left) * load<f64>(right, 8) + load<f64>(left, 8) * load<f64>(right);
    right += TOTAL_BYTES;
  }
  return bytes;
}

/**
 * Prepares for `measurePairs`, in the place of the hit counts: a repeated key's first entry gets the number of its
 * records, and its second their bytes. Returns the most bytes that any of those keys makes of one probing byte.
 */
export function measureRepeatedKeys(table: HashTable, shortestProbingRow: f64): f64 {
  let most: f64 = 0;
  for (let first = table.entries; first < table.slots && table.hasRepeats; first += ENTRY_BYTES) {
    const second = entryAt(first).next;
    if (!second || load<u32>(hitAddress(table, first))) continue;
    let records: u32 = 0;
    let bytes: usize = 0;
    for (let entry = first; entry; entry = entryAt(entry).next) {
      // This keeps the key's later entries from being taken for a first one.
      store<u32>(hitAddress(table, entry), ++records);
      bytes += recordSize(entryAt(entry).record);
    }
    store<u32>(hitAddress(table, first), records);
    store<u32>(hitAddress(table, second), bytes);
    most = max(most, f64(records) + f64(bytes) / shortestProbingRow);
  }
  return most;
}

/** The bytes of the pairs that the probing records in [record, end) would make. */
export function measurePairs(table: HashTable, record: usize, end: usize, keyOffset: usize): f64 {
  let bytes: f64 = 0;
  while (record < end) {
    const foundEnd = lookUpBlock(table, record, end, keyOffset);
    for (let found = FOUND; found < foundEnd; found += WORD) {
      const first = load<usize>(found);
      const size = f64(recordSize(record));
      if (first && entryAt(first).next)
        bytes +=
          size * f64(load<u32>(hitAddress(table, first))) + f64(load<u32>(hitAddress(table, entryAt(first).next)));
      else if (first) bytes += size + f64(recordSize(entryAt(first).record));
      record += recordSize(record);
    }
  }
  return bytes;
}

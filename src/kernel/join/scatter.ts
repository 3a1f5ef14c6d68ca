// Cuts records into partitions: by hash, or into the ranges between splitters, which are items in key order.
// Each record's choice is stored in 2 bytes, and its size is added to that partition's word in `sizes`.

import { addToWord, copyWide, setWord, startsFromSizes, WORD, wordAt } from "../common/bytes";
import { compareKeys, hashBytes, hashKey, keySize, sameKey, sharedBytes } from "../common/keys";
import { ITEM_BYTES, itemAt, loadPrefixes, prefixOf } from "../common/sort";
import { PARTITION_GAP } from "../join-layout";
import { addToSketch, Sketch } from "./output-size";
import { recordSize } from "./records";

/** The seed is fixed, since the order of the output follows from the partitions. */
const PARTITION_SEED = 1;
const CHOICE_BYTES: usize = 2;

function choose(record: usize, partition: i32, choice: usize, sizes: usize): usize {
  store<u16>(choice, partition);
  addToWord(sizes, partition, recordSize(record));
  return choice + CHOICE_BYTES;
}

export function chooseByHash(
  record: usize,
  end: usize,
  keyOffset: usize,
  partitions: usize,
  choice: usize,
  sizes: usize,
  sketch: Sketch | null,
): void {
  for (; record < end; record += recordSize(record)) {
    const key = record + keyOffset;
    // Rows without a key match nothing, so they are spread by their contents instead of making one partition large.
    const hash = keySize(key) ? hashKey(key, PARTITION_SEED) : hashBytes(record, recordSize(record), PARTITION_SEED);
    if (sketch && keySize(key)) addToSketch(sketch, hash, recordSize(record));
    choice = choose(record, i32((u64(hash) * u64(partitions)) >> 32), choice, sizes);
  }
}

/** Does for records that are divided by range what `chooseByHash` does on the way. */
export function sketchRecords(sketch: Sketch, record: usize, end: usize, keyOffset: usize): void {
  for (; record < end; record += recordSize(record)) {
    const key = record + keyOffset;
    if (keySize(key)) addToSketch(sketch, hashKey(key, PARTITION_SEED), recordSize(record));
  }
}

/** The first of `count` splitters whose key is not below `key`, or their end. */
export function searchKeys(splitter: usize, count: usize, key: usize): usize {
  for (let ranges = count + 1; ranges > 1; ranges -= ranges >> 1) {
    const middle = splitter + (ranges >> 1) * ITEM_BYTES;
    if (compareKeys(itemAt(middle - ITEM_BYTES).key, key, 0) < 0) splitter = middle;
  }
  return splitter;
}

/** Searches by prefixes. It uses arithmetic instead of a branch, which would be mispredicted half the time. */
function searchPrefixes(splitter: usize, count: usize, prefix: u64): usize {
  for (let ranges = count + 1; ranges > 1; ranges -= ranges >> 1) {
    const step = (ranges >> 1) * ITEM_BYTES;
    splitter += step & -usize(itemAt(splitter + step - ITEM_BYTES).prefix < prefix);
  }
  return splitter;
}

/** Keys up to splitter n go to partition n. With `alone`, those below it go to 2n and those equal to it to 2n + 1. */
export function chooseByRange(
  record: usize,
  end: usize,
  keyOffset: usize,
  splitters: usize,
  count: usize,
  alone: boolean,
  choice: usize,
  sizes: usize,
): void {
  const splittersEnd = splitters + count * ITEM_BYTES;
  const depth = loadPrefixes(splitters, splittersEnd, 0);
  for (; record < end; record += recordSize(record)) {
    const key = record + keyOffset;
    const prefix = prefixOf(key, min(depth, keySize(key)));
    let splitter = searchPrefixes(splitters, count, prefix);
    let isEqual = false;
    if (itemAt(splitter).prefix === prefix || sharedBytes(itemAt(splitters).key, key, 0, depth) < depth) {
      splitter = searchKeys(splitters, count, key);
      isEqual = splitter < splittersEnd && sameKey(itemAt(splitter).key, key);
    }
    const range = (splitter - splitters) / ITEM_BYTES;
    choice = choose(record, i32(alone ? 2 * range + usize(isEqual) : range), choice, sizes);
  }
}

/**
 * Copies records to `out` by their choices, keeping their order. On entry, `bounds` has each partition's size.
 * On return, it has the starts of all partitions, followed by their ends.
 */
export function scatter(start: usize, end: usize, partitions: i32, choices: usize, bounds: usize, out: usize): void {
  const ends = bounds + usize(partitions) * WORD;
  startsFromSizes(bounds, partitions, out, PARTITION_GAP);
  memory.copy(ends, bounds, ends - bounds);
  for (let record = start, choice = choices; record < end; choice += CHOICE_BYTES) {
    const size = recordSize(record);
    const partition = i32(load<u16>(choice));
    setWord(ends, partition, copyWide(wordAt(ends, partition), record, size));
    record += size;
  }
}

// Lays a collector's records out as a run.

import { add, copyExact, setWord, startsFromSizes, VECTOR, WORD, wordAt } from "../common/bytes";
import { keyEnd, keySize } from "../common/keys";
import { BLOCK_BYTES, BLOCK_RECORDS, FOUND, keepFetched } from "../common/slots";
import {
  COLLECTOR_KEY_COUNT,
  COLLECTOR_KEYS,
  COLLECTOR_KEYS_USED,
  COLLECTOR_VALUES,
  COLLECTOR_VALUES_DIFFER,
  COLLECTOR_VALUES_USED,
  ITEM_BYTES,
  ITEM_KEY,
  KEY_BYTES,
} from "../layout";
import { fetchEntry, KEY_OFFSET, PARTITION, putSize, sizeLength, VALUE_BYTES, VALUE_HEAD } from "./collector";

function putValue(at: usize, value: usize): usize {
  return copyExact(putSize(at, wordAt(value, 1)), value + VALUE_HEAD, wordAt(value, 1));
}

/**
 * Writes the heads of a block of items. Each entry's count of value bytes becomes the place for its next value.
 * If all values are the same, `only` is the first, and they are written here too.
 */
export function layOutKeys(items: usize, end: usize, ends: usize, only: usize): void {
  let fetched: usize = 0;
  for (let item = items; item < end; item += ITEM_BYTES) fetched ^= fetchEntry(wordAt(item, ITEM_KEY) - KEY_OFFSET);
  keepFetched(fetched);
  for (let item = items; item < end; item += ITEM_BYTES) {
    const key = wordAt(item, ITEM_KEY);
    const entry = key - KEY_OFFSET;
    const partition = i32(wordAt(entry, PARTITION));
    const afterKey = copyExact(putSize(wordAt(ends, partition), keySize(key)), key + KEY_BYTES, keySize(key));
    const place = putSize(afterKey, wordAt(entry, VALUE_BYTES));
    const entryEnd = place + wordAt(entry, VALUE_BYTES);
    setWord(ends, partition, entryEnd);
    setWord(entry, VALUE_BYTES, place);
    for (let at = place; only && at < entryEnd; ) at = putValue(at, only);
  }
}

/** Copies the next block of values to their places, and returns the value after them. */
export function layOutValues(keys: usize, first: usize, end: usize): usize {
  let size: usize = 0;
  let blockEnd = first;
  for (; blockEnd < end && size < BLOCK_BYTES; size += WORD) {
    setWord(FOUND + size, 0, keys + wordAt(blockEnd, 0));
    blockEnd += VALUE_HEAD + wordAt(blockEnd, 1);
  }
  let fetched: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) {
    const place = wordAt(wordAt(FOUND + at, 0), VALUE_BYTES);
    fetched ^= wordAt(place, 0) ^ wordAt(place + VECTOR, 0);
  }
  keepFetched(fetched);
  for (let value = first; value < blockEnd; value += VALUE_HEAD + wordAt(value, 1)) {
    const entry = keys + wordAt(value, 0);
    setWord(entry, VALUE_BYTES, putValue(wordAt(entry, VALUE_BYTES), value));
  }
  return blockEnd;
}

/**
 * Writes the run at `out`, with each partition's keys in the order of `items`, and leaves in `ends` where each
 * partition ends. The collector must be emptied afterwards.
 */
export function layOut(collector: usize, items: usize, out: usize, ends: usize, partitions: i32): void {
  const keys = wordAt(collector, COLLECTOR_KEYS);
  const keysEnd = keys + wordAt(collector, COLLECTOR_KEYS_USED);
  memory.fill(ends, 0, usize(partitions) * WORD);
  for (let entry = keys; entry < keysEnd; entry = keyEnd(entry + KEY_OFFSET)) {
    const partition = i32(wordAt(entry, PARTITION));
    const size = keySize(entry + KEY_OFFSET);
    const valueBytes = wordAt(entry, VALUE_BYTES);
    add(ends, partition, sizeLength(size) + size + sizeLength(valueBytes) + valueBytes);
  }
  startsFromSizes(ends, partitions, out, 0);

  const itemsEnd = items + wordAt(collector, COLLECTOR_KEY_COUNT) * ITEM_BYTES;
  const blockSize = BLOCK_RECORDS * ITEM_BYTES;
  const values = wordAt(collector, COLLECTOR_VALUES);
  const only = wordAt(collector, COLLECTOR_VALUES_DIFFER) ? 0 : values;
  for (; items < itemsEnd; items += blockSize) layOutKeys(items, min(itemsEnd, items + blockSize), ends, only);
  const valuesEnd = values + wordAt(collector, COLLECTOR_VALUES_USED);
  for (let value = values; !only && value < valuesEnd; ) value = layOutValues(keys, value, valuesEnd);
}

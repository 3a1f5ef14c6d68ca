// Lays a collector's records out as a run. mapreduce/shuffle/sort-buffer.ts shows the layout of a run.
import { addToWord, copyExact, setWord, startsFromSizes, VECTOR, WORD, wordAt } from "../common/bytes";
import { BLOCK_BYTES, BLOCK_RECORDS, FOUND, keepPrefetched } from "../common/slots";
import { ITEM_BYTES, itemAt } from "../common/sort";
import { KEY_BYTES } from "../layout";
import * as C from "./collector";

function writeSized(at: usize, bytes: usize, size: usize): usize {
  return copyExact(C.writeVarint(at, size), bytes, size);
}

function copyValue(at: usize, value: usize): usize {
  return writeSized(at, value + C.VALUE_HEAD, C.valueAt(value).size);
}

/**
 * Writes the keys of a block of items, with room for their values. From then on, an entry's `valueBytes` holds the
 * address for its next value. If all values are the same, `onlyValue` is the first, and they are written here too.
 */
export function layOutKeys(items: usize, end: usize, ends: usize, onlyValue: usize): void {
  let loaded: usize = 0;
  for (let item = items; item < end; item += ITEM_BYTES) loaded ^= C.prefetchEntry(itemAt(item).key - C.KEY_OFFSET);
  keepPrefetched(loaded);
  for (let item = items; item < end; item += ITEM_BYTES) {
    const key = itemAt(item).key;
    const entry = C.entryAt(key - C.KEY_OFFSET);
    const partition = entry.partition;
    const afterKey = writeSized(wordAt(ends, partition), key + KEY_BYTES, entry.keySize);
    const values = C.writeVarint(afterKey, entry.valueBytes);
    const valuesEnd = values + entry.valueBytes;
    setWord(ends, partition, valuesEnd);
    entry.valueBytes = values;
    for (let at = values; onlyValue && at < valuesEnd; ) at = copyValue(at, onlyValue);
  }
}

/** Copies the next block of values to their places, and returns the value after them. */
export function layOutValues(keys: usize, first: usize, end: usize): usize {
  let size: usize = 0;
  let blockEnd = first;
  for (; blockEnd < end && size < BLOCK_BYTES; size += WORD) {
    store<usize>(FOUND + size, keys + C.valueAt(blockEnd).keyEntry);
    blockEnd += C.VALUE_HEAD + C.valueAt(blockEnd).size;
  }
  let loaded: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) {
    const place = load<C.KeyEntry>(FOUND + at).valueBytes;
    loaded ^= load<usize>(place) ^ load<usize>(place + VECTOR);
  }
  keepPrefetched(loaded);
  for (let value = first; value < blockEnd; value += C.VALUE_HEAD + C.valueAt(value).size) {
    const entry = C.entryAt(keys + C.valueAt(value).keyEntry);
    entry.valueBytes = copyValue(entry.valueBytes, value);
  }
  return blockEnd;
}

/**
 * Writes the run at `out`, with each partition's keys in the order of `items`, and leaves in `ends` where each
 * partition ends. This empties the collector, whose slots must then be rehashed.
 */
export function layOut(collector: C.Collector, items: usize, out: usize, ends: usize, partitions: i32): void {
  const keys = collector.keys;
  const keysEnd = keys + collector.keysUsed;
  memory.fill(ends, 0, usize(partitions) * WORD);
  for (let at = keys; at < keysEnd; at = C.entryEnd(at)) {
    const entry = C.entryAt(at);
    addToWord(ends, entry.partition, C.sizeInRun(entry.keySize) + C.sizeInRun(entry.valueBytes));
  }
  startsFromSizes(ends, partitions, out, 0);

  const itemsEnd = items + collector.keyCount * ITEM_BYTES;
  const blockSize = BLOCK_RECORDS * ITEM_BYTES;
  const onlyValue = collector.valuesDiffer ? 0 : collector.values;
  for (; items < itemsEnd; items += blockSize) layOutKeys(items, min(itemsEnd, items + blockSize), ends, onlyValue);
  const valuesEnd = collector.values + collector.valuesUsed;
  for (let value = collector.values; !onlyValue && value < valuesEnd; ) value = layOutValues(keys, value, valuesEnd);
  collector.keysUsed = collector.keyCount = collector.valuesUsed = 0;
  collector.valuesDiffer = false;
}

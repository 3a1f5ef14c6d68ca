// Adds records to a collector.

import { add, copyExact, copyWide, firstBytes, setWord, VECTOR, WORD, wordAt } from "../common/bytes";
import { hashKey, keyEnd, sameKey } from "../common/keys";
import { BLOCK_BYTES, FOUND, findHashes, firstSlot, HASHES, keepFetched, slotWithHash } from "../common/slots";
import {
  COLLECTOR_KEY_COUNT,
  COLLECTOR_KEYS,
  COLLECTOR_KEYS_USED,
  COLLECTOR_SEED,
  COLLECTOR_SLOT_COUNT,
  COLLECTOR_SLOTS,
  COLLECTOR_VALUES,
  COLLECTOR_VALUES_DIFFER,
  COLLECTOR_VALUES_USED,
  ITEM_BYTES,
  ITEM_KEY,
  SLOT_BYTES,
  STAGED_VALUE_SIZE,
} from "../layout";
import { fetchEntry, KEY_OFFSET, PARTITION, sizeLength, VALUE_BYTES, VALUE_HEAD } from "./collector";

function isEntryOf(entry: usize, head: usize): boolean {
  return wordAt(entry, PARTITION) === wordAt(head, PARTITION) && sameKey(entry + KEY_OFFSET, head + KEY_OFFSET);
}

function hashOf(collector: usize, head: usize): usize {
  return usize(hashKey(head + KEY_OFFSET, u32(wordAt(collector, COLLECTOR_SEED) + wordAt(head, PARTITION))));
}

/** Writes the hashes of the next block of records to HASHES, fetches their entries, and returns where they end. */
export function hashAhead(collector: usize, record: usize, end: usize): usize {
  let size: usize = 0;
  for (; record < end && size < BLOCK_BYTES; size += WORD) {
    setWord(HASHES + size, 0, hashOf(collector, record));
    record = keyEnd(record + KEY_OFFSET) + wordAt(record, STAGED_VALUE_SIZE);
  }
  findHashes(wordAt(collector, COLLECTOR_SLOTS), wordAt(collector, COLLECTOR_SLOT_COUNT), size);
  const keys = wordAt(collector, COLLECTOR_KEYS);
  let fetched: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) fetched ^= fetchEntry(keys + wordAt(FOUND + at, 0));
  keepFetched(fetched);
  return HASHES + size;
}

/** The slot of the entry with the key and partition of `head`, or the empty one where it belongs. */
function slotOf(collector: usize, head: usize, hash: usize): usize {
  const slots = wordAt(collector, COLLECTOR_SLOTS);
  const count = wordAt(collector, COLLECTOR_SLOT_COUNT);
  let slot = firstSlot(slots, count, hash);
  while (true) {
    slot = slotWithHash(slots, count, slot, hash);
    if (!wordAt(slot, 1)) {
      setWord(slot, 0, hash);
      return slot;
    }
    if (isEntryOf(wordAt(collector, COLLECTOR_KEYS) + wordAt(slot, 1) - 1, head)) return slot;
    slot += SLOT_BYTES;
  }
}

function isFirstValue(values: usize, value: usize, size: usize): boolean {
  const differing = v128.xor(v128.load(value), v128.load(values + VALUE_HEAD));
  return size === wordAt(values, 1) && size <= VECTOR && !v128.any_true(v128.and(differing, firstBytes(size)));
}

function writeValue(at: usize, offset: usize, value: usize, size: usize): usize {
  setWord(at, 0, offset);
  setWord(at, 1, size);
  return copyExact(at + VALUE_HEAD, value, size);
}

/** Writes all values so far, which were only counted since each was the same as the first. */
export function spellOutValues(keys: usize, keysEnd: usize, values: usize): void {
  const size = wordAt(values, 1);
  let at = values;
  for (let entry = keys; entry < keysEnd; entry = keyEnd(entry + KEY_OFFSET)) {
    for (let left = wordAt(entry, VALUE_BYTES); left; left -= sizeLength(size) + size)
      at = writeValue(at, entry - keys, values + VALUE_HEAD, size);
  }
}

/** Adds the staged records of [record, end). The caller has made room for them in all three buffers. */
export function collect(collector: usize, record: usize, end: usize): void {
  const keys = wordAt(collector, COLLECTOR_KEYS);
  const values = wordAt(collector, COLLECTOR_VALUES);
  let nextKey = keys + wordAt(collector, COLLECTOR_KEYS_USED);
  let nextValue = values + wordAt(collector, COLLECTOR_VALUES_USED);
  let valuesDiffer = wordAt(collector, COLLECTOR_VALUES_DIFFER) !== 0;
  let hashesEnd = HASHES;
  for (let hash = HASHES; record < end; hash += WORD) {
    if (hash === hashesEnd) {
      hashesEnd = hashAhead(collector, record, end);
      hash = HASHES;
    }
    const value = keyEnd(record + KEY_OFFSET);
    const size = wordAt(record, STAGED_VALUE_SIZE);
    if (!valuesDiffer && nextValue > values && !isFirstValue(values, value, size)) {
      spellOutValues(keys, nextKey, values);
      valuesDiffer = true;
    }
    let offset = wordAt(hash - HASHES + FOUND, 0) - 1;
    if (i32(offset) < 0 || !isEntryOf(keys + offset, record)) {
      // The key is new, or came first in this very block, or shares its hash.
      const slot = slotOf(collector, record, wordAt(hash, 0));
      if (!wordAt(slot, 1)) {
        const entry = nextKey;
        nextKey = copyWide(entry, record, value - record);
        setWord(entry, VALUE_BYTES, 0);
        setWord(slot, 1, entry - keys + 1);
        add(collector, COLLECTOR_KEY_COUNT, 1);
      }
      offset = wordAt(slot, 1) - 1;
    }
    add(keys + offset, VALUE_BYTES, sizeLength(size) + size);
    if (valuesDiffer || nextValue === values) writeValue(nextValue, offset, value, size);
    nextValue += VALUE_HEAD + size;
    record = value + size;
  }
  setWord(collector, COLLECTOR_KEYS_USED, nextKey - keys);
  setWord(collector, COLLECTOR_VALUES_USED, nextValue - values);
  setWord(collector, COLLECTOR_VALUES_DIFFER, usize(valuesDiffer));
}

/** Fills the slots anew, after their count or the keys have changed. */
export function rehash(collector: usize): void {
  memory.fill(wordAt(collector, COLLECTOR_SLOTS), 0, wordAt(collector, COLLECTOR_SLOT_COUNT) * SLOT_BYTES);
  const keys = wordAt(collector, COLLECTOR_KEYS);
  const end = keys + wordAt(collector, COLLECTOR_KEYS_USED);
  for (let entry = keys; entry < end; entry = keyEnd(entry + KEY_OFFSET))
    setWord(slotOf(collector, entry, hashOf(collector, entry)), 1, entry - keys + 1);
}

/** Writes an item for each distinct key, in the order they were first seen. */
export function listKeys(collector: usize, item: usize): void {
  const keys = wordAt(collector, COLLECTOR_KEYS);
  const end = keys + wordAt(collector, COLLECTOR_KEYS_USED);
  for (let entry = keys; entry < end; entry = keyEnd(entry + KEY_OFFSET)) {
    setWord(item, ITEM_KEY, entry + KEY_OFFSET);
    item += ITEM_BYTES;
  }
}

// Groups a map task's records by key, and lays them out as a run. A collector has three buffers:
//
//   keys    | partition | bytes that its values take in a run | key |    for each distinct key and partition
//   values  | offset of its entry in keys | size | bytes |               for each record, in order
//   slots   a hash table of offsets in keys, plus 1
import {
  COLLECTOR_KEY_COUNT,
  COLLECTOR_KEYS,
  COLLECTOR_KEYS_USED,
  COLLECTOR_SEED,
  COLLECTOR_SLOT_COUNT,
  COLLECTOR_SLOTS,
  COLLECTOR_VALUES,
  COLLECTOR_VALUES_USED,
  ITEM_BYTES,
  ITEM_KEY,
  KEY_BYTES,
  SLOT_BYTES,
  STAGED_KEY,
  STAGED_PARTITION,
  STAGED_VALUE_SIZE,
} from "../layout";
import { add, copyExact, copyWide, setWord, startsFromSizes, VECTOR, WORD, wordAt } from "./bytes";
import { hashKey, keyEnd, keySize, sameKey } from "./keys";
import { BLOCK_BYTES, FOUND, findHashes, firstSlot, HASHES, keepFetched, slotWithHash } from "./slots";

// An entry in keys starts as a copy of its first record's head.
const PARTITION = STAGED_PARTITION;
const VALUE_BYTES = STAGED_VALUE_SIZE;
const KEY_OFFSET = usize(STAGED_KEY) * WORD;
const VALUE_HEAD: usize = 2 * WORD;
const USUAL_ENTRY_BYTES: usize = 32;

// A size in a run takes 7 bits a byte, lowest first, with the top bit set on all bytes but the last.
const MORE: usize = 0x80;

function sizeLength(size: usize): usize {
  return size < MORE ? 1 : usize(38 - clz(u32(size))) / 7;
}

function putSize(at: usize, size: usize): usize {
  for (; size >= MORE; size >>= 7) store<u8>(at++, u8(size | MORE));
  store<u8>(at, u8(size));
  return at + 1;
}

/** Loads both ends of a usual entry, which may lie in two lines of the cache. */
function fetchEntry(entry: usize): usize {
  return wordAt(entry, 0) ^ wordAt(entry + USUAL_ENTRY_BYTES, 0);
}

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

/** Adds the staged records of [record, end). The caller has made room for them in all three buffers. */
export function collect(collector: usize, record: usize, end: usize): void {
  const keys = wordAt(collector, COLLECTOR_KEYS);
  const values = wordAt(collector, COLLECTOR_VALUES);
  let nextKey = keys + wordAt(collector, COLLECTOR_KEYS_USED);
  let nextValue = values + wordAt(collector, COLLECTOR_VALUES_USED);
  let hashesEnd = HASHES;
  for (let hash = HASHES; record < end; hash += WORD) {
    if (hash === hashesEnd) {
      hashesEnd = hashAhead(collector, record, end);
      hash = HASHES;
    }
    const value = keyEnd(record + KEY_OFFSET);
    const size = wordAt(record, STAGED_VALUE_SIZE);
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
    setWord(nextValue, 0, offset);
    setWord(nextValue, 1, size);
    nextValue = copyWide(nextValue + VALUE_HEAD, value, size);
    record = value + size;
  }
  setWord(collector, COLLECTOR_KEYS_USED, nextKey - keys);
  setWord(collector, COLLECTOR_VALUES_USED, nextValue - values);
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

/** Writes the heads of a block of items. Each entry's count of value bytes becomes the place for its next value. */
export function layOutKeys(items: usize, end: usize, ends: usize): void {
  let fetched: usize = 0;
  for (let item = items; item < end; item += ITEM_BYTES) fetched ^= fetchEntry(wordAt(item, ITEM_KEY) - KEY_OFFSET);
  keepFetched(fetched);
  for (let item = items; item < end; item += ITEM_BYTES) {
    const key = wordAt(item, ITEM_KEY);
    const entry = key - KEY_OFFSET;
    const partition = i32(wordAt(entry, PARTITION));
    const afterKey = copyExact(putSize(wordAt(ends, partition), keySize(key)), key + KEY_BYTES, keySize(key));
    const place = putSize(afterKey, wordAt(entry, VALUE_BYTES));
    setWord(ends, partition, place + wordAt(entry, VALUE_BYTES));
    setWord(entry, VALUE_BYTES, place);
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
    const place = putSize(wordAt(entry, VALUE_BYTES), wordAt(value, 1));
    setWord(entry, VALUE_BYTES, copyExact(place, value + VALUE_HEAD, wordAt(value, 1)));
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
  const blockSize = (BLOCK_BYTES / WORD) * ITEM_BYTES;
  for (; items < itemsEnd; items += blockSize) layOutKeys(items, min(itemsEnd, items + blockSize), ends);
  let value = wordAt(collector, COLLECTOR_VALUES);
  for (const end = value + wordAt(collector, COLLECTOR_VALUES_USED); value < end; )
    value = layOutValues(keys, value, end);
}

// Adds records to a collector.
import { copyExact, copyWide, firstBytes, VECTOR, WORD } from "../common/bytes";
import { hashKey, sameKey } from "../common/keys";
import * as S from "../common/slots";
import { ITEM_BYTES, itemAt } from "../common/sort";
import { Collector, entryAt, entryEnd, KEY_OFFSET, prefetchEntry, sizeInRun, VALUE_HEAD, valueAt } from "./collector";

function sameKeyAndPartition(a: usize, b: usize): boolean {
  return entryAt(a).partition === entryAt(b).partition && sameKey(a + KEY_OFFSET, b + KEY_OFFSET);
}

function hashOf(collector: Collector, entry: usize): u32 {
  return hashKey(entry + KEY_OFFSET, collector.seed + entryAt(entry).partition);
}

/** Hashes the next block of records into HASHES, prefetches their entries, and returns where the hashes end. */
export function hashBlock(collector: Collector, record: usize, end: usize): usize {
  let size: usize = 0;
  for (; record < end && size < S.BLOCK_BYTES; size += WORD) {
    store<u32>(S.HASHES + size, hashOf(collector, record));
    record = entryEnd(record) + entryAt(record).valueBytes;
  }
  S.findHashes(collector.slots, collector.slotCount, size);
  const keys = collector.keys;
  let loaded: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) loaded ^= prefetchEntry(keys + load<usize>(S.FOUND + at));
  S.keepPrefetched(loaded);
  return S.HASHES + size;
}

/** The slot that has the key and partition of `entry`, or else the empty slot for them, which is given their hash. */
function slotOf(collector: Collector, entry: usize, hash: u32): S.Slot {
  const slots = collector.slots;
  const count = collector.slotCount;
  let at = S.firstSlot(slots, count, hash);
  while (true) {
    at = S.slotWithHash(slots, count, at, hash);
    const slot = S.slotAt(at);
    if (!slot.value) {
      slot.hash = hash;
      return slot;
    }
    if (sameKeyAndPartition(collector.keys + slot.value - 1, entry)) return slot;
    at += S.SLOT_BYTES;
  }
}

function equalsFirstValue(values: usize, bytes: usize, size: usize): boolean {
  const differing = v128.xor(v128.load(bytes), v128.load(values + VALUE_HEAD));
  return size === valueAt(values).size && size <= VECTOR && !v128.any_true(v128.and(differing, firstBytes(size)));
}

function writeValue(at: usize, keyEntry: usize, bytes: usize, size: usize): usize {
  valueAt(at).keyEntry = keyEntry;
  valueAt(at).size = size;
  return copyExact(at + VALUE_HEAD, bytes, size);
}

/** Writes all values so far, which were only counted since each was the same as the first. */
export function writeDeferredValues(keys: usize, keysEnd: usize, values: usize): void {
  const size = valueAt(values).size;
  let at = values;
  for (let entry = keys; entry < keysEnd; entry = entryEnd(entry)) {
    for (let left = entryAt(entry).valueBytes; left; left -= sizeInRun(size))
      at = writeValue(at, entry - keys, values + VALUE_HEAD, size);
  }
}

/** Adds the staged records of [record, end). The caller has made room for them in all three buffers. */
export function collect(collector: Collector, record: usize, end: usize): void {
  const keys = collector.keys;
  const values = collector.values;
  let nextKey = keys + collector.keysUsed;
  let nextValue = values + collector.valuesUsed;
  let valuesDiffer = collector.valuesDiffer;
  let hashesEnd = S.HASHES;
  for (let hash = S.HASHES; record < end; hash += WORD) {
    if (hash === hashesEnd) {
      hashesEnd = hashBlock(collector, record, end);
      hash = S.HASHES;
    }
    const value = entryEnd(record);
    const size = entryAt(record).valueBytes;
    if (!valuesDiffer && nextValue > values && !equalsFirstValue(values, value, size)) {
      writeDeferredValues(keys, nextKey, values);
      valuesDiffer = true;
    }
    let offset = load<usize>(hash - S.HASHES + S.FOUND) - 1;
    if (i32(offset) < 0 || !sameKeyAndPartition(keys + offset, record)) {
      // The key is new, or was first seen in this block, or shares its hash with another key.
      const slot = slotOf(collector, record, load<u32>(hash));
      if (!slot.value) {
        const entry = nextKey;
        nextKey = copyWide(entry, record, value - record);
        entryAt(entry).valueBytes = 0;
        slot.value = entry - keys + 1;
        collector.keyCount++;
      }
      offset = slot.value - 1;
    }
    entryAt(keys + offset).valueBytes += sizeInRun(size);
    if (valuesDiffer || nextValue === values) writeValue(nextValue, offset, value, size);
    nextValue += VALUE_HEAD + size;
    record = value + size;
  }
  collector.keysUsed = nextKey - keys;
  collector.valuesUsed = nextValue - values;
  collector.valuesDiffer = valuesDiffer;
}

/** Fills the slots again, after their count or the keys have changed. */
export function rehash(collector: Collector): void {
  memory.fill(collector.slots, 0, collector.slotCount * S.SLOT_BYTES);
  const keys = collector.keys;
  const end = keys + collector.keysUsed;
  for (let entry = keys; entry < end; entry = entryEnd(entry))
    slotOf(collector, entry, hashOf(collector, entry)).value = entry - keys + 1;
}

/** Writes a sort item for each distinct key, in the order in which they were first seen. */
export function listKeys(collector: Collector, item: usize): void {
  const end = collector.keys + collector.keysUsed;
  for (let entry = collector.keys; entry < end; entry = entryEnd(entry)) {
    itemAt(item).key = entry + KEY_OFFSET;
    item += ITEM_BYTES;
  }
}

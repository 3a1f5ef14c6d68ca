// The join's hash table. Its index lies in one buffer, apart from the records:
//
//   | an Entry for each record | slots | a hit count for each record |
import { byteAt, WORD } from "../common/bytes";
import { hashKey, keySize, sameKey } from "../common/keys";
import * as S from "../common/slots";
import { isMatched, markMatched, recordSize } from "./records";

@unmanaged
export class HashTable {
  /** From the address of one of the table's records to that of its key. */
  keyOffset: usize;
  seed: u32;
  entries: usize;
  /** The slots start where the entries end. Each holds the first entry of a key. */
  slots: usize;
  slotCount: usize;
  /** The hit counts that hits.ts keeps, or 0 until one is needed. */
  hits: usize;
  hasRepeats: boolean;
}

@unmanaged
export class Entry {
  record: usize;
  /** The next entry with the same key, or 0. */
  next: usize;
}

export const ENTRY_BYTES = offsetof<Entry>();
const CACHE_LINE: usize = 64;
/** This many partners for every record of a block still fit in the cache. */
const PREFETCHED_PARTNERS = 32;

export function entryAt(address: usize): Entry {
  return changetype<Entry>(address);
}

/** The slot that holds the key's first entry, or the empty one where that belongs. */
function slotOf(table: HashTable, key: usize, hash: u32): S.Slot {
  const slots = table.slots;
  const count = table.slotCount;
  let at = S.firstSlot(slots, count, hash);
  while (true) {
    at = S.slotWithHash(slots, count, at, hash);
    const slot = S.slotAt(at);
    if (!slot.value || sameKey(entryAt(slot.value).record + table.keyOffset, key)) return slot;
    at += S.SLOT_BYTES;
  }
}

/** Indexes the records of [record, end), in the buffer at `entries`. */
export function buildTable(table: HashTable, record: usize, end: usize, entries: usize, slotCount: usize): void {
  let entry = entries;
  for (; record < end; record += recordSize(record)) {
    entryAt(entry).record = record;
    entry += ENTRY_BYTES;
  }
  table.entries = entries;
  table.slots = entry;
  table.slotCount = slotCount;
  table.hits = 0;
  table.hasRepeats = false;
  memory.fill(entry, 0, slotCount * S.SLOT_BYTES);
  // Inserting from last to first links each key's entries in the order of their rows.
  for (let size: usize = 0, repeats = false; entry > entries; entry -= size) {
    size = min(entry - entries, S.BLOCK_RECORDS * ENTRY_BYTES);
    repeats = insertBlock(table, entry - size, entry, repeats);
    if (repeats) table.hasRepeats = true;
  }
}

/**
 * Inserts a block of entries, and returns whether one of their keys was in the table already. If so, the next block
 * `expectsRepeats` too, and prefetches the records that its keys will be compared with.
 */
export function insertBlock(table: HashTable, first: usize, end: usize, expectsRepeats: boolean): boolean {
  const keyOffset = table.keyOffset;
  let size: usize = 0;
  for (let entry = first; entry < end; entry += ENTRY_BYTES) {
    store<u32>(S.HASHES + size, hashKey(entryAt(entry).record + keyOffset, table.seed));
    size += WORD;
  }
  if (expectsRepeats) findCandidates(table, size);
  else S.prefetchSlots(table.slots, table.slotCount, size);
  let repeated: usize = 0;
  for (let entry = end; entry > first; ) {
    entry -= ENTRY_BYTES;
    size -= WORD;
    const key = entryAt(entry).record + keyOffset;
    const slot = slotOf(table, key, load<u32>(S.HASHES + size));
    repeated |= slot.value;
    entryAt(entry).next = slot.value;
    slot.hash = load<u32>(S.HASHES + size);
    if (keySize(key)) slot.value = entry;
  }
  return repeated !== 0;
}

/** Loads the two cache lines that a typical record lies in. */
export function prefetchRecord(record: usize): usize {
  return load<usize>(record) ^ load<usize>(record + CACHE_LINE);
}

/** Writes to FOUND an entry with each hash in `size` bytes of HASHES, or 0, and prefetches their records. */
function findCandidates(table: HashTable, size: usize): void {
  S.findHashes(table.slots, table.slotCount, size);
  // A missing entry is read at address 0, and so is its record. That saves a branch.
  let loaded: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) loaded ^= prefetchRecord(load<Entry>(S.FOUND + at).record);
  S.keepPrefetched(loaded);
}

/** Writes to FOUND the first entry for each key of the records in `size` bytes of RECORDS, or 0. */
export function lookUp(table: HashTable, size: usize, keyOffset: usize): void {
  for (let at: usize = 0; at < size; at += WORD)
    store<u32>(S.HASHES + at, hashKey(load<usize>(S.RECORDS + at) + keyOffset, table.seed));
  findCandidates(table, size);
  const tableKeyOffset = table.keyOffset;
  for (let at: usize = 0; at < size; at += WORD) {
    const entry = load<usize>(S.FOUND + at);
    const key = load<usize>(S.RECORDS + at) + keyOffset;
    if (entry && !sameKey(entryAt(entry).record + tableKeyOffset, key))
      store<usize>(S.FOUND + at, slotOf(table, key, load<u32>(S.HASHES + at)).value);
  }
}

/** Looks up the next block of records from `record` on, and returns where their entries end in FOUND. */
export function lookUpBlock(table: HashTable, record: usize, end: usize, keyOffset: usize): usize {
  let size: usize = 0;
  for (; record < end && size < S.BLOCK_BYTES; record += recordSize(record)) {
    store<usize>(S.RECORDS + size, record);
    size += WORD;
  }
  lookUp(table, size, keyOffset);
  return S.FOUND + size;
}

/** Prefetches further partners of the entries in FOUND. Each round takes one step along all of their chains. */
export function prefetchChains(foundEnd: usize): void {
  let loaded: usize = 0;
  let from = S.FOUND;
  for (let step = 0, anyNext: usize = 1; step < PREFETCHED_PARTNERS && anyNext; step++) {
    anyNext = 0;
    for (let at: usize = 0; at < foundEnd - S.FOUND; at += WORD) {
      // A chain that has ended stays at address 0, where all fields are 0.
      const entry = load<Entry>(from + at);
      const next = entry.next;
      loaded ^= prefetchRecord(entry.record);
      store<usize>(S.CHAINS + at, next);
      anyNext |= next;
    }
    from = S.CHAINS;
  }
  S.keepPrefetched(loaded);
}

/** `marks` has a byte for each record. A record that is matched there or in the table becomes matched in both. */
export function mergeMarks(record: usize, end: usize, marks: usize): void {
  for (; record < end; record += recordSize(record)) {
    if (byteAt(marks)) markMatched(record);
    store<u8>(marks++, u8(isMatched(record)));
  }
}

/** The entry whose key is the first to be repeated, or 0. The repetition is its next entry. */
export function firstRepeated(table: HashTable): usize {
  let found: usize = 0;
  for (let entry = table.entries; entry < table.slots; entry += ENTRY_BYTES) {
    const next = entryAt(entry).next;
    if (next && (!found || next < entryAt(found).next)) found = entry;
  }
  return found;
}

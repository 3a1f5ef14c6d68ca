// The join's hash table: its entries, its slots, and the marks on its records. join-layout.ts has the layout.
import {
  ENTRY_BYTES,
  ENTRY_NEXT,
  ENTRY_RECORD,
  JOIN_BUILD_SIDE,
  JOIN_ENTRIES,
  JOIN_HITS,
  JOIN_SEED,
  JOIN_SIDES,
  JOIN_SLOT_COUNT,
  JOIN_SLOTS,
  RECORD_SIZE_MASK,
  SIDE_KEY_OFFSET,
  SIDE_WORDS,
} from "../join-layout";
import { SLOT_BYTES } from "../layout";
import { byteAt, setWord, WORD, wordAt } from "./bytes";
import { hashKey, keySize, sameKey } from "./keys";
import { recordSize } from "./records";

import { BLOCK_BYTES, FOUND, findHashes, firstSlot, HASHES, keepFetched, nextSlot, slotWithHash } from "./slots";

/** Set in the size of a record in the table once it has found a partner. */
const MATCHED: usize = ~usize(RECORD_SIZE_MASK);
const CACHE_LINE: usize = 64;

export function sideOf(join: usize, isBuild: boolean): usize {
  const side = wordAt(join, JOIN_BUILD_SIDE) ^ usize(!isBuild);
  return join + (usize(JOIN_SIDES) + side * usize(SIDE_WORDS)) * WORD;
}

export function isMatched(record: usize): boolean {
  return (wordAt(record, 0) & MATCHED) !== 0;
}

export function markMatched(record: usize): void {
  setWord(record, 0, wordAt(record, 0) | MATCHED);
}

export function keyOffsetOf(join: usize, isBuild: boolean): usize {
  return wordAt(sideOf(join, isBuild), SIDE_KEY_OFFSET);
}

export function hashOf(join: usize, key: usize): usize {
  return usize(hashKey(key, u32(wordAt(join, JOIN_SEED))));
}

/** The slot that holds the key's first entry, or the empty one where that belongs. `keyOffset` is the table's. */
export function slotOf(join: usize, key: usize, hash: usize, keyOffset: usize): usize {
  const slots = wordAt(join, JOIN_SLOTS);
  const count = wordAt(join, JOIN_SLOT_COUNT);
  let slot = firstSlot(slots, count, hash);
  while (true) {
    slot = slotWithHash(slots, count, slot, hash);
    if (!wordAt(slot, 1) || sameKey(wordAt(wordAt(slot, 1), ENTRY_RECORD) + keyOffset, key)) return slot;
    slot = nextSlot(slots, count, slot);
  }
}

/** Indexes the records of [record, end). The entries go at `entries`, and the slots after them. */
export function buildTable(join: usize, record: usize, end: usize, entries: usize, slotCount: usize): void {
  let entry = entries;
  for (; record < end; record += recordSize(record)) {
    setWord(entry, ENTRY_RECORD, record);
    entry += ENTRY_BYTES;
  }
  setWord(join, JOIN_ENTRIES, entries);
  setWord(join, JOIN_HITS, 0);
  setWord(join, JOIN_SLOTS, entry);
  setWord(join, JOIN_SLOT_COUNT, slotCount);
  memory.fill(entry, 0, slotCount * SLOT_BYTES);
  const keyOffset = keyOffsetOf(join, true);
  // Hashing first keeps the next loop short, so that it waits for several slots at once.
  for (let hashed = entries; hashed < entry; hashed += ENTRY_BYTES) {
    setWord(hashed, ENTRY_NEXT, hashOf(join, wordAt(hashed, ENTRY_RECORD) + keyOffset));
  }
  // Last to first, so that each key's entries end up linked in the order of their rows.
  while (entry > entries) {
    entry -= ENTRY_BYTES;
    const key = wordAt(entry, ENTRY_RECORD) + keyOffset;
    const hash = wordAt(entry, ENTRY_NEXT);
    const slot = slotOf(join, key, hash, keyOffset);
    setWord(entry, ENTRY_NEXT, wordAt(slot, 1));
    setWord(slot, 0, hash);
    if (keySize(key)) setWord(slot, 1, entry);
  }
}

/** Finds the first entries of the next block of records, and returns where they end in FOUND. */
export function lookAhead(join: usize, first: usize, end: usize, keyOffset: usize): usize {
  let size: usize = 0;
  for (let record = first; record < end && size < BLOCK_BYTES; record += recordSize(record)) {
    setWord(HASHES + size, 0, hashOf(join, record + keyOffset));
    size += WORD;
  }
  findHashes(wordAt(join, JOIN_SLOTS), wordAt(join, JOIN_SLOT_COUNT), size);

  let fetched: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) {
    // Address 0 stands in for a missing entry, and so for its record.
    const partner = wordAt(wordAt(FOUND + at, 0), ENTRY_RECORD);
    fetched ^= wordAt(partner, 0) ^ wordAt(partner + CACHE_LINE, 0);
  }
  keepFetched(fetched);

  const tableKeyOffset = keyOffsetOf(join, true);
  for (let at: usize = 0; at < size; at += WORD) {
    const entry = wordAt(FOUND + at, 0);
    const key = first + keyOffset;
    if (entry && !sameKey(wordAt(entry, ENTRY_RECORD) + tableKeyOffset, key))
      setWord(FOUND + at, 0, wordAt(slotOf(join, key, wordAt(HASHES + at, 0), tableKeyOffset), 1));
    first += recordSize(first);
  }
  return FOUND + size;
}

/** Makes `marks`, a byte for each record, and the records' own marks each the union of the two. */
export function uniteMarks(record: usize, end: usize, marks: usize): void {
  for (; record < end; record += recordSize(record)) {
    if (byteAt(marks)) markMatched(record);
    store<u8>(marks++, u8(isMatched(record)));
  }
}

/** The entry whose key is the first to be repeated, or 0. The repetition is its next entry. */
export function firstRepeated(join: usize, entry: usize): usize {
  let found: usize = 0;
  for (; entry < wordAt(join, JOIN_SLOTS); entry += ENTRY_BYTES) {
    const next = wordAt(entry, ENTRY_NEXT);
    if (next && (!found || next < wordAt(found, ENTRY_NEXT))) found = entry;
  }
  return found;
}

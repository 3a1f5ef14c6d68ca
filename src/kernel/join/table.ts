// The join's hash table: its entries, its slots, and the marks on its records. join-layout.ts has the layout.

import { byteAt, setWord, WORD, wordAt } from "../common/bytes";
import { hashKey, keySize, sameKey } from "../common/keys";
import {
  BLOCK_BYTES,
  BLOCK_RECORDS,
  CHAINS,
  FOUND,
  fetchSlots,
  findHashes,
  firstSlot,
  HASHES,
  keepFetched,
  RECORDS,
  slotWithHash,
} from "../common/slots";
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
import { recordSize } from "./records";

/** Set in the size of a record in the table once it has found a partner. */
const MATCHED: usize = ~usize(RECORD_SIZE_MASK);
const CACHE_LINE: usize = 64;
/** Those of a whole block still fit in the cache. */
const FETCHED_PARTNERS = 32;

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

function hashOf(join: usize, key: usize): usize {
  return usize(hashKey(key, u32(wordAt(join, JOIN_SEED))));
}

/** The slot that holds the key's first entry, or the empty one where that belongs. `keyOffset` is the table's. */
function slotOf(join: usize, key: usize, hash: usize, keyOffset: usize): usize {
  const slots = wordAt(join, JOIN_SLOTS);
  const count = wordAt(join, JOIN_SLOT_COUNT);
  let slot = firstSlot(slots, count, hash);
  while (true) {
    slot = slotWithHash(slots, count, slot, hash);
    if (!wordAt(slot, 1) || sameKey(wordAt(wordAt(slot, 1), ENTRY_RECORD) + keyOffset, key)) return slot;
    slot += SLOT_BYTES;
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
  // Last to first, so that each key's entries end up linked in the order of their rows.
  for (let size: usize = 0, repeats = false; entry > entries; entry -= size) {
    size = min(entry - entries, BLOCK_RECORDS * ENTRY_BYTES);
    repeats = insertBlock(join, entry - size, entry, repeats);
  }
}

/** Returns whether a key was there already. If one of the last block was, more are likely, and worth fetching. */
export function insertBlock(join: usize, first: usize, end: usize, expectsRepeats: boolean): boolean {
  const keyOffset = keyOffsetOf(join, true);
  let size: usize = 0;
  for (let entry = first; entry < end; entry += ENTRY_BYTES) {
    setWord(HASHES + size, 0, hashOf(join, wordAt(entry, ENTRY_RECORD) + keyOffset));
    size += WORD;
  }
  if (expectsRepeats) fetchCandidates(join, size);
  else fetchSlots(wordAt(join, JOIN_SLOTS), wordAt(join, JOIN_SLOT_COUNT), size);
  let repeated: usize = 0;
  for (let entry = end; entry > first; ) {
    entry -= ENTRY_BYTES;
    size -= WORD;
    const key = wordAt(entry, ENTRY_RECORD) + keyOffset;
    const slot = slotOf(join, key, wordAt(HASHES + size, 0), keyOffset);
    repeated |= wordAt(slot, 1);
    setWord(entry, ENTRY_NEXT, wordAt(slot, 1));
    setWord(slot, 0, wordAt(HASHES + size, 0));
    if (keySize(key)) setWord(slot, 1, entry);
  }
  return repeated !== 0;
}

/** Loads the two lines of the cache that a usual record lies in. */
export function fetchRecord(record: usize): usize {
  return wordAt(record, 0) ^ wordAt(record + CACHE_LINE, 0);
}

/** Writes to FOUND an entry with each hash in `size` bytes of HASHES, or 0, and fetches their records. */
function fetchCandidates(join: usize, size: usize): void {
  findHashes(wordAt(join, JOIN_SLOTS), wordAt(join, JOIN_SLOT_COUNT), size);
  // Address 0 stands in for a missing entry, and so for its record.
  let fetched: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) fetched ^= fetchRecord(wordAt(wordAt(FOUND + at, 0), ENTRY_RECORD));
  keepFetched(fetched);
}

/** Writes to FOUND the first entry for each key of the records in `size` bytes of RECORDS, or 0. */
export function lookUp(join: usize, size: usize, keyOffset: usize): void {
  for (let at: usize = 0; at < size; at += WORD)
    setWord(HASHES + at, 0, hashOf(join, wordAt(RECORDS + at, 0) + keyOffset));
  fetchCandidates(join, size);
  const tableKeyOffset = keyOffsetOf(join, true);
  for (let at: usize = 0; at < size; at += WORD) {
    const entry = wordAt(FOUND + at, 0);
    const key = wordAt(RECORDS + at, 0) + keyOffset;
    if (entry && !sameKey(wordAt(entry, ENTRY_RECORD) + tableKeyOffset, key))
      setWord(FOUND + at, 0, wordAt(slotOf(join, key, wordAt(HASHES + at, 0), tableKeyOffset), 1));
  }
}

/** Looks up the next block of records from `record` on, and returns where their entries end in FOUND. */
export function lookAhead(join: usize, record: usize, end: usize, keyOffset: usize): usize {
  let size: usize = 0;
  for (; record < end && size < BLOCK_BYTES; record += recordSize(record)) {
    setWord(RECORDS + size, 0, record);
    size += WORD;
  }
  lookUp(join, size, keyOffset);
  return FOUND + size;
}

/** Fetches further partners of the entries in FOUND, by taking a step along all their chains at a time. */
export function fetchChains(foundEnd: usize): void {
  let fetched: usize = 0;
  let from = FOUND;
  for (let step = 0, goOn: usize = 1; step < FETCHED_PARTNERS && goOn; step++) {
    goOn = 0;
    for (let at: usize = 0; at < foundEnd - FOUND; at += WORD) {
      const entry = wordAt(from + at, 0);
      const next = wordAt(entry, ENTRY_NEXT) & -usize(entry !== 0);
      fetched ^= fetchRecord(wordAt(entry, ENTRY_RECORD));
      setWord(CHAINS + at, 0, next);
      goOn |= next;
    }
    from = CHAINS;
  }
  keepFetched(fetched);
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

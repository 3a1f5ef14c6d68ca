// The slots of a hash table with linear probing, as the join and the shuffle both use them.
//
// A table is larger than the processor's cache, and WebAssembly has no prefetch. So keys are looked up a block at a
// time, in several short loops: a loop that only loads has dozens of its loads under way at once.
import { SCRATCH_ADDRESS, SLOT_BYTES } from "../layout";
import { setWord, WORD, wordAt } from "./bytes";

/** A block has a word for each of 64 records. */
export const BLOCK_BYTES: usize = 64 * WORD;
export const HASHES: usize = SCRATCH_ADDRESS;
export const FOUND = HASHES + BLOCK_BYTES;
/** Two more, for whoever looks keys up. */
export const RECORDS = FOUND + BLOCK_BYTES;
export const CHAINS = RECORDS + BLOCK_BYTES;
const FETCHED = CHAINS + BLOCK_BYTES;

/** Keeps loads that are made only to fill the cache from being optimised away. */
export function keepFetched(words: usize): void {
  setWord(FETCHED, 0, words);
}

export function firstSlot(slots: usize, count: usize, hash: usize): usize {
  return slots + usize((u64(hash) * u64(count)) >> 32) * SLOT_BYTES;
}

export function nextSlot(slots: usize, count: usize, slot: usize): usize {
  return select<usize>(slots, slot + SLOT_BYTES, slot + SLOT_BYTES === slots + count * SLOT_BYTES);
}

/** The first slot from `slot` on that has this hash or is empty. */
export function slotWithHash(slots: usize, count: usize, slot: usize, hash: usize): usize {
  while (min(wordAt(slot, 0) ^ hash, wordAt(slot, 1))) slot = nextSlot(slots, count, slot);
  return slot;
}

/** Fetches the first slot of each hash in `size` bytes of HASHES. */
export function fetchSlots(slots: usize, count: usize, size: usize): void {
  let fetched: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) fetched ^= wordAt(firstSlot(slots, count, wordAt(HASHES + at, 0)), 0);
  keepFetched(fetched);
}

/** For each of those hashes, writes to FOUND the word of the first slot that has it, or 0. */
export function findHashes(slots: usize, count: usize, size: usize): void {
  fetchSlots(slots, count, size);
  for (let at: usize = 0; at < size; at += WORD) {
    const hash = wordAt(HASHES + at, 0);
    setWord(FOUND + at, 0, wordAt(slotWithHash(slots, count, firstSlot(slots, count, hash), hash), 1));
  }
}

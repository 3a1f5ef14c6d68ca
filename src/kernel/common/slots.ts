// The slots of a hash table, as the join and the shuffle both use them. Probing is linear, four slots at a time.
//
// A table is larger than the processor's cache, and WebAssembly has no prefetch. So keys are looked up a block at a
// time, in several short loops: a loop that only loads has dozens of its loads under way at once.
import { SCRATCH_ADDRESS, SLOT_BYTES, SPARE_SLOTS } from "../layout";
import { setWord, WORD, wordAt } from "./bytes";

const BUCKET_BYTES: usize = 4 * SLOT_BYTES;
export const BLOCK_RECORDS: usize = 64;
/** A block has a word for each record. */
export const BLOCK_BYTES = BLOCK_RECORDS * WORD;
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

/** The first slot of a hash's bucket. Buckets are aligned, so a few slots at either end are in none. */
export function firstSlot(slots: usize, count: usize, hash: usize): usize {
  const place = usize((u64(hash) * u64(count - SPARE_SLOTS)) >> 32);
  return (slots + BUCKET_BYTES + place * SLOT_BYTES) & -BUCKET_BYTES;
}

/** The first slot from `slot` on that has this hash or is empty. */
export function slotWithHash(slots: usize, count: usize, slot: usize, hash: usize): usize {
  const wanted = i64x2.splat(i64(hash));
  let bucket = slot & -BUCKET_BYTES;
  let passed = i32((slot - bucket) / WORD);
  while (true) {
    if (bucket + BUCKET_BYTES > slots + count * SLOT_BYTES) bucket = firstSlot(slots, count, 0);
    const low = i32x4.bitmask(i32x4.eq(v128.load(bucket), wanted));
    const words = (low | (i32x4.bitmask(i32x4.eq(v128.load(bucket, 16), wanted)) << 4)) & (-1 << passed);
    if (words) return bucket + usize(ctz(words) >> 1) * SLOT_BYTES;
    bucket += BUCKET_BYTES;
    passed = 0;
  }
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

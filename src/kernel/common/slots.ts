// The slots of a hash table, for both the join and the shuffle. Probing is linear, four slots at a time.
//
// A table is larger than the processor's cache, and WebAssembly has no prefetch instruction. So keys are looked up a
// block at a time, in several short loops: a loop that only loads has dozens of its loads under way at once.
import { SCRATCH_ADDRESS, SPARE_SLOTS } from "../layout";
import { WORD } from "./bytes";

@unmanaged
export class Slot {
  hash: u32;
  /** Says where the table keeps the key. It is 0 while the slot is empty. */
  value: usize;
}

export const SLOT_BYTES = offsetof<Slot>();
const BUCKET_BYTES = 4 * SLOT_BYTES;

export const BLOCK_RECORDS: usize = 64;
export const BLOCK_BYTES = BLOCK_RECORDS * WORD;
// Scratch arrays, with a word for each record of a block.
export const HASHES: usize = SCRATCH_ADDRESS;
export const FOUND = HASHES + BLOCK_BYTES;
export const RECORDS = FOUND + BLOCK_BYTES;
export const CHAINS = RECORDS + BLOCK_BYTES;
const PREFETCHED = CHAINS + BLOCK_BYTES;

export function slotAt(address: usize): Slot {
  return changetype<Slot>(address);
}

/** Keeps loads that are made only to fill the cache from being optimised away. */
export function keepPrefetched(words: usize): void {
  store<usize>(PREFETCHED, words);
}

/** The first slot of a hash's bucket. Buckets are aligned, so a few slots at either end belong to no bucket. */
export function firstSlot(slots: usize, count: usize, hash: u32): usize {
  const place = usize((u64(hash) * u64(count - SPARE_SLOTS)) >> 32);
  return (slots + BUCKET_BYTES + place * SLOT_BYTES) & -BUCKET_BYTES;
}

/** The first slot from `slot` on that has this hash or is empty. */
export function slotWithHash(slots: usize, count: usize, slot: usize, hash: u32): usize {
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

/** Prefetches the first slot of each hash in `size` bytes of HASHES. */
export function prefetchSlots(slots: usize, count: usize, size: usize): void {
  let loaded: usize = 0;
  for (let at: usize = 0; at < size; at += WORD) loaded ^= load<usize>(firstSlot(slots, count, load<u32>(HASHES + at)));
  keepPrefetched(loaded);
}

/** For each hash in `size` bytes of HASHES, writes to FOUND the value of the first slot that has it, or 0. */
export function findHashes(slots: usize, count: usize, size: usize): void {
  prefetchSlots(slots, count, size);
  for (let at: usize = 0; at < size; at += WORD) {
    const hash = load<u32>(HASHES + at);
    store<usize>(FOUND + at, slotAt(slotWithHash(slots, count, firstSlot(slots, count, hash), hash)).value);
  }
}

// Keeps the keys with the lowest ranks, of however many are offered.
import { setWord, wordAt } from "../common/bytes";
import { compareKeys, keySize } from "../common/keys";
import { LONGEST_REPORTED_KEY } from "../join-layout";
import { KEY_BYTES } from "../layout";

@unmanaged
export class TopKeys {
  capacity: i32;
  count: i32;
  /** Room for `capacity` of RankedKey, each followed by LONGEST_REPORTED_KEY bytes. */
  keys: usize;
  /** Their addresses. Once the list is full, these form a heap with the highest rank on top. */
  heap: usize;
  /** No key with a higher rank can get in. */
  highestRank: u32;
  lastSampledRank: u32;
}

/** A key, whose bytes follow this head. */
@unmanaged
export class RankedKey {
  rank: u32;
  /** How many rows have the key on the probe side, and on the build side. */
  probes: u32;
  partners: u32;
  keySize: usize;
}

const KEY_OFFSET = offsetof<RankedKey>("keySize");
/** Steps of the golden ratio spread any run of ranks evenly, so the sample is more accurate than a random one. */
const GOLDEN_STEP: u32 = 0x9e3779b9;

function rankOf(ranked: usize): u32 {
  return changetype<RankedKey>(ranked).rank;
}

/** Keys break ties, so that the list does not depend on the order of offers. */
function isBefore(rank: u32, key: usize, other: usize): boolean {
  return rank < rankOf(other) || (rank === rankOf(other) && compareKeys(key, other + KEY_OFFSET, 0) < 0);
}

function comesFirst(heap: usize, a: i32, b: i32): boolean {
  return isBefore(rankOf(wordAt(heap, a)), wordAt(heap, a) + KEY_OFFSET, wordAt(heap, b));
}

function siftDown(heap: usize, count: i32, at: i32): void {
  for (let child = 2 * at + 1; child < count; child = 2 * at + 1) {
    if (child + 1 < count && comesFirst(heap, child, child + 1)) child++;
    if (!comesFirst(heap, at, child)) return;
    const parent = wordAt(heap, at);
    setWord(heap, at, wordAt(heap, child));
    setWord(heap, child, parent);
    at = child;
  }
}

export function offerKey(list: TopKeys, rank: u32, key: usize, probes: u32, partners: u32): void {
  const heap = list.heap;
  const isFull = list.count === list.capacity;
  const place = isFull ? wordAt(heap, 0) : list.keys + list.count * (offsetof<RankedKey>() + LONGEST_REPORTED_KEY);
  if (isFull && !isBefore(rank, key, place)) return;
  const ranked = changetype<RankedKey>(place);
  ranked.rank = rank;
  ranked.probes = probes;
  ranked.partners = partners;
  ranked.keySize = min<usize>(keySize(key), LONGEST_REPORTED_KEY);
  memory.copy(place + KEY_OFFSET + KEY_BYTES, key + KEY_BYTES, ranked.keySize);
  if (!isFull) {
    setWord(heap, list.count++, place);
    // The keys need an order only once one of them may have to be dropped.
    if (list.count < list.capacity) return;
  }
  for (let at = isFull ? 0 : list.capacity >> 1; at >= 0; at--) siftDown(heap, list.capacity, at);
  list.highestRank = rankOf(wordAt(heap, 0));
}

/** Whether the rank that `sampleKey` will give its next key is low enough to get in. */
export function wantsNextKey(list: TopKeys): boolean {
  return list.lastSampledRank + GOLDEN_STEP <= list.highestRank;
}

/** Gives every key the same chance of a place. A caller that knows `wantsNextKey` to be false clears `mayOffer`. */
export function sampleKey(list: TopKeys, key: usize, mayOffer: boolean): void {
  const isWanted = mayOffer && wantsNextKey(list);
  list.lastSampledRank += GOLDEN_STEP;
  if (isWanted) offerKey(list, list.lastSampledRank, key, 0, 0);
}

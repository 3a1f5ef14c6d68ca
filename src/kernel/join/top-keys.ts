// Keeps the keys with the lowest ranks, of however many are offered.
import { copyExact, setWord, WORD, wordAt } from "../common/bytes";
import { compareKeys, hashBytes, keySize } from "../common/keys";
import { KEPT_OF_LONG_KEY, LONGEST_REPORTED_KEY } from "../join-layout";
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
  /** The rank that `sampleKey` will give its next key. */
  nextRank: u32;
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
/** Sampled keys get their ranks from a linear congruential generator. Even steps would misjudge periodic rows. */
const RANK_MULTIPLIER: u32 = 0x915f77f5;

/** Writes `size` bytes at `out` as a key, shortened if it is long. Returns its end. */
export function writeShortKey(out: usize, bytes: usize, size: usize): usize {
  const kept = min<usize>(size, LONGEST_REPORTED_KEY);
  setWord(out, 0, kept);
  const end = copyExact(out + KEY_BYTES, bytes, kept);
  if (kept === LONGEST_REPORTED_KEY) {
    for (let at = out + KEY_BYTES + KEPT_OF_LONG_KEY, seed = 0; at < end; at += WORD)
      store<u32>(at, hashBytes(bytes, size, seed++));
  }
  return end;
}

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
  writeShortKey(place + KEY_OFFSET, key + KEY_BYTES, keySize(key));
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
  return list.nextRank <= list.highestRank;
}

/** Gives every key the same chance of a place. A caller that knows `wantsNextKey` to be false clears `mayOffer`. */
export function sampleKey(list: TopKeys, key: usize, mayOffer: boolean): void {
  if (mayOffer && wantsNextKey(list)) offerKey(list, list.nextRank, key, 0, 0);
  list.nextRank = list.nextRank * RANK_MULTIPLIER + 1;
}

// Keeps the keys of the lowest ranks, of however many are offered. join-layout.ts has the layout.

import { add, setWord, WORD, wordAt } from "../common/bytes";
import { compareKeys, keySize } from "../common/keys";
import {
  LIST_CAPACITY,
  LIST_CLOCK,
  LIST_COUNT,
  LIST_HEAP,
  LIST_WORST,
  NOTE_BYTES,
  NOTE_KEY,
  NOTE_KEY_ROOM,
  NOTE_PARTNERS,
  NOTE_PROBES,
  NOTE_RANK,
} from "../join-layout";
import { KEY_BYTES } from "../layout";

/** Steps of the golden ratio spread any run of ranks evenly, so a sample is closer than a random one. */
const GOLDEN_STEP: usize = 0x9e3779b9;
const KEY_OFFSET = usize(NOTE_KEY) * WORD;

/** Keys break ties, so that the list does not depend on the order of offers. */
function isBefore(rank: usize, key: usize, note: usize): boolean {
  const other = wordAt(note, NOTE_RANK);
  return rank < other || (rank === other && compareKeys(key, note + KEY_OFFSET, 0) < 0);
}

function comesFirst(heap: usize, a: i32, b: i32): boolean {
  return isBefore(wordAt(wordAt(heap, a), NOTE_RANK), wordAt(heap, a) + KEY_OFFSET, wordAt(heap, b));
}

function siftDown(heap: usize, count: i32, at: i32): void {
  for (let child = 2 * at + 1; child < count; child = 2 * at + 1) {
    if (child + 1 < count && comesFirst(heap, child, child + 1)) child++;
    if (!comesFirst(heap, at, child)) return;
    const note = wordAt(heap, at);
    setWord(heap, at, wordAt(heap, child));
    setWord(heap, child, note);
    at = child;
  }
}

export function offerKey(list: usize, rank: usize, key: usize, probes: usize, partners: usize): void {
  const heap = list + usize(LIST_HEAP) * WORD;
  const capacity = i32(wordAt(list, LIST_CAPACITY));
  const count = i32(wordAt(list, LIST_COUNT));
  const isFull = count === capacity;
  const note = isFull ? wordAt(heap, 0) : heap + usize(capacity) * WORD + usize(count) * NOTE_BYTES;
  if (isFull && !isBefore(rank, key, note)) return;
  const size = min<usize>(keySize(key), NOTE_KEY_ROOM);
  setWord(note, NOTE_RANK, rank);
  setWord(note, NOTE_PROBES, probes);
  setWord(note, NOTE_PARTNERS, partners);
  setWord(note, NOTE_KEY, size);
  memory.copy(note + KEY_OFFSET + KEY_BYTES, key + KEY_BYTES, size);
  if (!isFull) {
    setWord(heap, count, note);
    add(list, LIST_COUNT, 1);
    // The notes need an order only once one of them may have to go.
    if (count + 1 < capacity) return;
  }
  for (let at = isFull ? 0 : capacity >> 1; at >= 0; at--) siftDown(heap, capacity, at);
  setWord(list, LIST_WORST, wordAt(wordAt(heap, 0), NOTE_RANK));
}

/** Whether the next key to be sampled has a chance. */
export function wantsNextKey(list: usize): boolean {
  return wordAt(list, LIST_CLOCK) + GOLDEN_STEP <= wordAt(list, LIST_WORST);
}

/** Gives every key the same chance of a place. Without `mayOffer`, the caller knows that this one has none. */
export function sampleKey(list: usize, key: usize, mayOffer: boolean): void {
  const isWanted = mayOffer && wantsNextKey(list);
  add(list, LIST_CLOCK, GOLDEN_STEP);
  if (isWanted) offerKey(list, wordAt(list, LIST_CLOCK), key, 0, 0);
}

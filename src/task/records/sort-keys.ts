// Sorts a map task's distinct keys. Records are never sorted: they follow their keys.
import { compareBytes } from "./bytes.ts";
import type { KeyOrder } from "./key-order.ts";
import type { KeyTable } from "./key-table.ts";

/** One bucket for each byte, after one for keys that have ended. */
const BUCKETS = 257;
const INSERTION_SORT_BELOW = 24;

function compareKeys({ text: { bytes }, starts }: KeyTable, a: number, b: number, depth: number): number {
  return compareBytes(bytes, starts[a] + depth, starts[a + 1], bytes, starts[b] + depth, starts[b + 1]);
}

function insertionSort(keys: KeyTable, ids: Int32Array, from: number, to: number, depth: number): void {
  for (let next = from + 1; next < to; next++) {
    const id = ids[next];
    let at = next;
    for (; at > from && compareKeys(keys, ids[at - 1], id, depth) > 0; at--) ids[at] = ids[at - 1];
    ids[at] = id;
  }
}

/** Radix sort, first byte first. */
function sortByBytes(keys: KeyTable, ids: Int32Array): void {
  const {
    text: { bytes },
    starts,
  } = keys;
  const moved = new Int32Array(ids.length);
  const buckets = new Uint16Array(ids.length);
  const bounds = new Int32Array(BUCKETS);
  // Ranges still to sort, as: from, to, and how many bytes their keys are known to share.
  const pending = [0, ids.length, 0];
  while (pending.length > 0) {
    const depth = pending.pop() as number;
    const to = pending.pop() as number;
    const from = pending.pop() as number;
    if (to - from < INSERTION_SORT_BELOW) {
      insertionSort(keys, ids, from, to, depth);
      continue;
    }
    bounds.fill(0);
    for (let i = from; i < to; i++) {
      const at = starts[ids[i]] + depth;
      buckets[i] = at < starts[ids[i] + 1] ? bytes[at] + 1 : 0;
      bounds[buckets[i]]++;
    }
    for (let bucket = 0, start = from; bucket < BUCKETS; bucket++) {
      const size = bounds[bucket];
      if (bucket > 0 && size > 1) pending.push(start, start + size, depth + 1);
      bounds[bucket] = start;
      start += size;
    }
    for (let i = from; i < to; i++) moved[bounds[buckets[i]]++] = ids[i];
    for (let i = from; i < to; i++) ids[i] = moved[i];
  }
}

/** Keys that compare equal go by their bytes, so that the order does not depend on where spills fall. */
function sortByComparator(keys: KeyTable, ids: Int32Array, order: KeyOrder): void {
  const { text, starts } = keys;
  const objects = Array.from(ids, (id) => order.codec.read(text.bytes, starts[id], starts[id + 1]));
  const sorted = Array.from(ids).sort((a, b) => order.compare(objects[a], objects[b]) || compareKeys(keys, a, b, 0));
  ids.set(sorted);
}

export function unsortedIds(keys: KeyTable): Int32Array {
  const ids = new Int32Array(keys.count);
  for (let id = 0; id < ids.length; id++) ids[id] = id;
  return ids;
}

export function sortedIds(keys: KeyTable, order: KeyOrder): Int32Array {
  const ids = unsortedIds(keys);
  if (order.byBytes) sortByBytes(keys, ids);
  else sortByComparator(keys, ids, order);
  return ids;
}

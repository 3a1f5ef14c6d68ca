// A stable radix sort of items by their keys, first byte first.
import { KEY_BYTES, SCRATCH_ADDRESS } from "../layout";
import { addToWord, setWord, startsFromSizes, WORD, wordAt } from "./bytes";
import { compareKeys, keySize, leadingBytes, sharedBytes } from "./keys";

@unmanaged
export class Item {
  /**
   * Set by the sort, so that it rarely reads the keys: 7 bytes of the key from some depth on, padded with zeros, and
   * then how many bytes the key has from there, or CONTINUES. As a number, a prefix sorts as its key does.
   */
  prefix: u64;
  key: usize;
  /** Whatever the caller wants to keep with the key. */
  tag: usize;
}

export const ITEM_BYTES = offsetof<Item>();
const PREFIX_BYTES: usize = 7;
const CONTINUES: usize = PREFIX_BYTES + 1;
const DIGITS = 256;
/** A word for each digit. */
const PLACES: usize = SCRATCH_ADDRESS;
/** Up to this size, a range is sorted by insertion. */
const FEW_ITEMS: usize = 24 * ITEM_BYTES;

export function itemAt(address: usize): Item {
  return changetype<Item>(address);
}

/** Whether the item's key is longer than its prefix. */
function continues(item: usize): boolean {
  return usize(load<u8>(item)) === CONTINUES;
}

export function prefixOf(key: usize, depth: usize): u64 {
  const rest = keySize(key) - depth;
  return bswap<u64>(leadingBytes(key + KEY_BYTES + depth, min(rest, PREFIX_BYTES))) | min(rest, CONTINUES);
}

/** Gives the items prefixes from where their keys begin to differ, which is at `known` or later. Returns that depth. */
export function loadPrefixes(items: usize, end: usize, known: usize): usize {
  const first = itemAt(items).key;
  let depth = keySize(first);
  for (let item = items + ITEM_BYTES; item < end && depth > known; item += ITEM_BYTES)
    depth = sharedBytes(first, itemAt(item).key, known, depth);
  for (let item = items; item < end; item += ITEM_BYTES) itemAt(item).prefix = prefixOf(itemAt(item).key, depth);
  return depth;
}

export function insertionSort(items: usize, end: usize, depth: usize): void {
  for (let next = items + ITEM_BYTES; next < end; next += ITEM_BYTES) {
    const item = v128.load(next);
    const prefix = itemAt(next).prefix;
    const key = itemAt(next).key;
    let place = next;
    for (; place > items; place -= ITEM_BYTES) {
      const other = place - ITEM_BYTES;
      if (itemAt(other).prefix < prefix) break;
      if (itemAt(other).prefix === prefix && !(continues(other) && compareKeys(key, itemAt(other).key, depth) < 0))
        break;
      v128.store(place, v128.load(other));
    }
    v128.store(place, item);
  }
}

/** The offset in an item of the highest byte in which the prefixes differ, or -1. */
export function firstDifference(items: usize, end: usize): i32 {
  const first = itemAt(items).prefix;
  let differing: u64 = 0;
  for (let item = items; item < end; item += ITEM_BYTES) differing |= itemAt(item).prefix ^ first;
  return (63 - i32(clz(differing))) >> 3;
}

/** Orders the items by their byte at `offset`. */
export function distribute(items: usize, end: usize, offset: usize, spare: usize): void {
  memory.fill(PLACES, 0, usize(DIGITS) * WORD);
  for (let item = items; item < end; item += ITEM_BYTES) addToWord(PLACES, load<u8>(item + offset), ITEM_BYTES);
  startsFromSizes(PLACES, DIGITS, spare, 0);
  for (let item = items; item < end; item += ITEM_BYTES) {
    const digit = load<u8>(item + offset);
    const place = wordAt(PLACES, digit);
    v128.store(place, v128.load(item));
    setWord(PLACES, digit, place + ITEM_BYTES);
  }
  memory.copy(items, spare, end - items);
}

/** Recurses only into ranges of at most half its items, so that no input can exhaust the stack. */
function sortRange(items: usize, end: usize, depth: usize, spare: usize): void {
  while (end - items > FEW_ITEMS) {
    const offset = firstDifference(items, end);
    if (offset < 0) {
      if (!continues(items)) return;
      depth = loadPrefixes(items, end, depth + PREFIX_BYTES);
      continue;
    }
    distribute(items, end, usize(offset), spare);
    const half = (end - items) / 2;
    const last = end;
    let start = items;
    end = items;
    while (start < last) {
      let stop = start + ITEM_BYTES;
      while (stop < last && load<u8>(stop + offset) === load<u8>(start + offset)) stop += ITEM_BYTES;
      if (stop - start > half) {
        items = start;
        end = stop;
      } else if (stop > start + ITEM_BYTES) sortRange(start, stop, depth, spare);
      start = stop;
    }
  }
  insertionSort(items, end, depth);
}

/** Sorts `count` items in place. `spare` is a buffer as large as `items`. */
export function sortItems(items: usize, count: usize, spare: usize): void {
  const end = items + count * ITEM_BYTES;
  if (count) sortRange(items, end, loadPrefixes(items, end, 0), spare);
}

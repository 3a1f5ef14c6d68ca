// A stable radix sort of items by their keys, first byte first.
//
// An item carries a prefix, so that keys are rarely touched: 7 bytes of its key from some depth on, padded with
// zeros, and then how many bytes the key has from there, or GOES_ON. As a number, a prefix sorts as its key does.
import { ITEM_BYTES, ITEM_KEY, KEY_BYTES, SCRATCH_ADDRESS } from "../layout";
import { add, setWord, startsFromSizes, WORD, wordAt } from "./bytes";
import { compareKeys, keySize, leadingBytes, sharedBytes } from "./keys";

const PREFIX_BYTES: usize = 7;
const GOES_ON: usize = PREFIX_BYTES + 1;
const DIGITS = 256;
/** A word for each digit. */
const PLACES: usize = SCRATCH_ADDRESS;
/** Up to this size, a range is sorted by insertion. */
const FEW_ITEMS: usize = 24 * ITEM_BYTES;

function goesOn(item: usize): boolean {
  return usize(load<u8>(item)) === GOES_ON;
}

export function prefixOf(key: usize, depth: usize): u64 {
  const rest = keySize(key) - depth;
  return bswap<u64>(leadingBytes(key + KEY_BYTES + depth, min(rest, PREFIX_BYTES))) | min(rest, GOES_ON);
}

/** Gives the items prefixes from where their keys begin to differ, which is at `known` or later. Returns that depth. */
export function loadPrefixes(items: usize, end: usize, known: usize): usize {
  const first = wordAt(items, ITEM_KEY);
  let depth = keySize(first);
  for (let item = items + ITEM_BYTES; item < end && depth > known; item += ITEM_BYTES)
    depth = sharedBytes(first, wordAt(item, ITEM_KEY), known, depth);
  for (let item = items; item < end; item += ITEM_BYTES) store<u64>(item, prefixOf(wordAt(item, ITEM_KEY), depth));
  return depth;
}

export function sortFew(items: usize, end: usize, depth: usize): void {
  for (let next = items + ITEM_BYTES; next < end; next += ITEM_BYTES) {
    const item = v128.load(next);
    const prefix = load<u64>(next);
    const key = wordAt(next, ITEM_KEY);
    let place = next;
    for (; place > items; place -= ITEM_BYTES) {
      const other = place - ITEM_BYTES;
      if (load<u64>(other) < prefix) break;
      if (load<u64>(other) === prefix && !(goesOn(other) && compareKeys(key, wordAt(other, ITEM_KEY), depth) < 0))
        break;
      v128.store(place, v128.load(other));
    }
    v128.store(place, item);
  }
}

/** The offset in an item of the highest byte in which the prefixes differ, or -1. */
export function firstDifference(items: usize, end: usize): i32 {
  const first = load<u64>(items);
  let differing: u64 = 0;
  for (let item = items; item < end; item += ITEM_BYTES) differing |= load<u64>(item) ^ first;
  return (63 - i32(clz(differing))) >> 3;
}

/** Orders the items by their byte at `offset`. */
export function distribute(items: usize, end: usize, offset: usize, spare: usize): void {
  memory.fill(PLACES, 0, usize(DIGITS) * WORD);
  for (let item = items; item < end; item += ITEM_BYTES) add(PLACES, load<u8>(item + offset), ITEM_BYTES);
  startsFromSizes(PLACES, DIGITS, spare, 0);
  for (let item = items; item < end; item += ITEM_BYTES) {
    const digit = load<u8>(item + offset);
    const place = wordAt(PLACES, digit);
    v128.store(place, v128.load(item));
    setWord(PLACES, digit, place + ITEM_BYTES);
  }
  memory.copy(items, spare, end - items);
}

/** Calls itself only for up to half of its items, so no keys can exhaust the stack. */
function sortRange(items: usize, end: usize, depth: usize, spare: usize): void {
  while (end - items > FEW_ITEMS) {
    const offset = firstDifference(items, end);
    if (offset < 0) {
      if (!goesOn(items)) return;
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
  sortFew(items, end, depth);
}

/** `spare` is as large as `items`. */
export function sortItems(items: usize, count: usize, spare: usize): void {
  const end = items + count * ITEM_BYTES;
  if (count) sortRange(items, end, loadPrefixes(items, end, 0), spare);
}

// Counts how often each key of a table is probed for, and so how many rows it makes.

import { add, setWord, wordAt } from "../common/bytes";
import {
  ENTRY_BYTES,
  ENTRY_NEXT,
  ENTRY_RECORD,
  HIT_BYTES,
  JOIN_BUILD_SIDE,
  JOIN_ENTRIES,
  JOIN_HITS,
  JOIN_PAIR_RULE,
  JOIN_SLOT_COUNT,
  JOIN_SLOTS,
  JOIN_SUMS,
  NO_SIDE,
  SUM_MULTIPLIED_KEYS,
  SUM_MULTIPLIED_ROWS,
  SUM_PAIRS,
  SUM_UNWRITTEN_BYTES,
  SUM_UNWRITTEN_ROWS,
} from "../join-layout";
import { SLOT_BYTES } from "../layout";
import { measureSteps } from "./emit";
import { offerKey } from "./top-keys";

const ENTRIES_PER_HIT = usize(ENTRY_BYTES / HIT_BYTES);

/** The table's hits. They are cleared on first use, so a table without repeated keys never touches their memory. */
export function hitsOf(join: usize): usize {
  if (!wordAt(join, JOIN_HITS)) {
    const slots = wordAt(join, JOIN_SLOTS);
    setWord(join, JOIN_HITS, slots + wordAt(join, JOIN_SLOT_COUNT) * SLOT_BYTES);
    memory.fill(wordAt(join, JOIN_HITS), 0, (slots - wordAt(join, JOIN_ENTRIES)) / ENTRIES_PER_HIT);
  }
  return wordAt(join, JOIN_HITS);
}

function hitOf(join: usize, entry: usize): usize {
  return hitsOf(join) + (entry - wordAt(join, JOIN_ENTRIES)) / ENTRIES_PER_HIT;
}

export function countHit(join: usize, entry: usize): void {
  add(hitOf(join, entry), 0, 1);
}

/** Adds the hits that another thread counted in the same table, but not its notes of chains' lengths. */
export function addHits(join: usize, theirs: usize): void {
  for (let entry = wordAt(join, JOIN_ENTRIES); entry < wordAt(join, JOIN_SLOTS); entry += ENTRY_BYTES) {
    add(hitOf(join, entry), 0, usize(max(0, load<i32>(theirs))));
    theirs += HIT_BYTES;
  }
}

function addToSum(join: usize, sum: i32, amount: f64): void {
  const address = wordAt(join, JOIN_SUMS) + usize(sum) * 8;
  store<f64>(address, load<f64>(address) + amount);
}

function chainLength(entry: usize): usize {
  let length: usize = 0;
  for (; entry; entry = wordAt(entry, ENTRY_NEXT)) length++;
  return length;
}

/** Counts the rows of a record with several partners, and its share of their bytes, instead of writing them. */
export function countUnwritten(join: usize, record: usize, entry: usize): void {
  const known = hitOf(join, wordAt(entry, ENTRY_NEXT));
  if (!wordAt(known, 0)) setWord(known, 0, -chainLength(entry));
  const partners = f64(-i32(wordAt(known, 0)));
  const rule = wordAt(join, JOIN_PAIR_RULE);
  const size = measureSteps(rule, i32(wordAt(join, JOIN_BUILD_SIDE)) ^ 1, record) + measureSteps(rule, NO_SIDE, 0);
  addToSum(join, SUM_UNWRITTEN_ROWS, partners);
  addToSum(join, SUM_UNWRITTEN_BYTES, partners * f64(size));
}

/** Adds the table's share to the bytes of `countUnwritten`, once all probing is done. */
export function measureUnwritten(join: usize): void {
  const rule = wordAt(join, JOIN_PAIR_RULE);
  const side = i32(wordAt(join, JOIN_BUILD_SIDE));
  for (let first = wordAt(join, JOIN_ENTRIES); first < wordAt(join, JOIN_SLOTS); first += ENTRY_BYTES) {
    const probes = i32(wordAt(hitOf(join, first), 0));
    for (let entry = first; entry && probes > 0; entry = wordAt(entry, ENTRY_NEXT))
      addToSum(join, SUM_UNWRITTEN_BYTES, f64(probes) * f64(measureSteps(rule, side, wordAt(entry, ENTRY_RECORD))));
  }
}

/** Notes a key with this many rows on either side, if it repeats on both. The more pairs, the lower its rank. */
export function noteMultiplied(join: usize, list: usize, key: usize, probes: usize, partners: usize): void {
  const pairs = f64(probes) * f64(partners);
  addToSum(join, SUM_PAIRS, pairs);
  if (probes < 2 || partners < 2) return;
  addToSum(join, SUM_MULTIPLIED_KEYS, 1);
  addToSum(join, SUM_MULTIPLIED_ROWS, pairs);
  offerKey(list, usize(~reinterpret<u32>(f32(pairs))), key, probes, partners);
}

/** Does that for every key of the table that was hit. */
export function listMultiplied(join: usize, list: usize, keyOffset: usize): void {
  for (let entry = wordAt(join, JOIN_ENTRIES); entry < wordAt(join, JOIN_SLOTS); entry += ENTRY_BYTES) {
    const probes = wordAt(hitOf(join, entry), 0);
    if (i32(probes) > 0)
      noteMultiplied(join, list, wordAt(entry, ENTRY_RECORD) + keyOffset, probes, chainLength(entry));
  }
}

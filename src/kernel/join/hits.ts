// Counts how often each key of a table is probed for, and so how many rows it makes.
//
// Each entry has a hit count. That of a key's first entry says how many records have probed for the key. That of its
// second entry may cache the number of the key's entries, negated.
import { WORD } from "../common/bytes";
import { FOUND, SLOT_BYTES } from "../common/slots";
import { HIT_BYTES, LEFT, NO_SIDE } from "../join-layout";
import { measureSteps, Rule } from "./emit";
import { Join, Sums } from "./join";
import { recordSize } from "./records";
import { ENTRY_BYTES, entryAt, HashTable, lookUpBlock } from "./table";
import { offerKey, TopKeys } from "./top-keys";

const ENTRY_TO_HIT_RATIO = ENTRY_BYTES / HIT_BYTES;

/** The table's hit counts. They are cleared on first use, so a table of unique keys never touches their memory. */
export function hitsOf(table: HashTable): usize {
  if (!table.hits) {
    table.hits = table.slots + table.slotCount * SLOT_BYTES;
    memory.fill(table.hits, 0, (table.slots - table.entries) / ENTRY_TO_HIT_RATIO);
  }
  return table.hits;
}

export function hitAddress(table: HashTable, entry: usize): usize {
  return hitsOf(table) + (entry - table.entries) / ENTRY_TO_HIT_RATIO;
}

export function addHitsTo(table: HashTable, entry: usize, count: i32): void {
  const address = hitAddress(table, entry);
  store<i32>(address, load<i32>(address) + count);
}

/** Counts a hit for each record that has a partner, without joining them. */
export function countHits(table: HashTable, record: usize, end: usize, keyOffset: usize): void {
  while (record < end) {
    const foundEnd = lookUpBlock(table, record, end, keyOffset);
    for (let found = FOUND; found < foundEnd; found += WORD) {
      if (load<usize>(found)) addHitsTo(table, load<usize>(found), 1);
      record += recordSize(record);
    }
  }
}

/** Adds the hits that another thread counted in its copy of the table, leaving out its cached lengths of chains. */
export function addHits(table: HashTable, theirs: usize): void {
  for (let entry = table.entries; entry < table.slots; entry += ENTRY_BYTES) {
    addHitsTo(table, entry, max(0, load<i32>(theirs)));
    theirs += HIT_BYTES;
  }
}

function chainLength(entry: usize): i32 {
  let length = 0;
  for (; entry; entry = entryAt(entry).next) length++;
  return length;
}

/** Counts the rows of a probing record with several partners, and its share of their bytes, without writing them. */
export function countUnwritten(join: Join, record: usize, entry: usize): void {
  const cached = hitAddress(join.table, entryAt(entry).next);
  if (!load<i32>(cached)) store<i32>(cached, -chainLength(entry));
  const partners = f64(-load<i32>(cached));
  const rule = changetype<Rule>(join.pairRule);
  const size = measureSteps(rule, join.buildSide ^ 1, record) + measureSteps(rule, NO_SIDE, 0);
  join.sums.unwrittenRows += partners;
  join.sums.outputBytes += partners * f64(size);
}

/** Adds the table's share of the bytes of the rows that `countUnwritten` counted. Call it when all probing is done. */
export function measureUnwritten(join: Join): void {
  const rule = changetype<Rule>(join.pairRule);
  for (let first = join.table.entries; first < join.table.slots; first += ENTRY_BYTES) {
    const probes = load<i32>(hitAddress(join.table, first));
    for (let entry = first; entry && probes > 0; entry = entryAt(entry).next)
      join.sums.outputBytes += f64(probes) * f64(measureSteps(rule, join.buildSide, entryAt(entry).record));
  }
}

/** The bytes that each record of `side` in [record, end) adds to one pair, in total. The left ones add the fixed texts. */
export function measureRecords(rule: Rule, side: i32, record: usize, end: usize): f64 {
  const texts = side === LEFT ? measureSteps(rule, NO_SIDE, 0) : 0;
  let bytes: f64 = 0;
  for (; record < end; record += recordSize(record)) bytes += f64(measureSteps(rule, side, record) + texts);
  return bytes;
}

/** Adds a key's pairs to the sums. A key that repeats on both sides is also offered to `multiplied`. */
export function countPairsOfKey(sums: Sums, multiplied: TopKeys, key: usize, probes: u32, partners: u32): void {
  const pairs = f64(probes) * f64(partners);
  sums.pairs += pairs;
  if (probes < 2 || partners < 2) return;
  sums.multipliedKeys += 1;
  sums.multipliedRows += pairs;
  // The more pairs a key makes, the lower its rank.
  offerKey(multiplied, ~reinterpret<u32>(f32(pairs)), key, probes, partners);
}

/** Calls `countPairsOfKey` for every key of the table that was hit. */
export function countPairs(sums: Sums, multiplied: TopKeys, table: HashTable): void {
  for (let entry = table.entries; entry < table.slots; entry += ENTRY_BYTES) {
    const probes = load<i32>(hitAddress(table, entry));
    if (probes > 0)
      countPairsOfKey(sums, multiplied, entryAt(entry).record + table.keyOffset, probes, chainLength(entry));
  }
}

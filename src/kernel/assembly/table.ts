// The hash join. Each loop that writes stops at a full sink, and returns where to go on.
import {
  ENTRY_BYTES,
  ENTRY_NEXT,
  ENTRY_RECORD,
  JOIN_BUILD_SIDE,
  JOIN_PAIR_RULE,
  JOIN_RESUME,
  JOIN_SEED,
  JOIN_SETTLES_PROBE,
  JOIN_SIDES,
  JOIN_SLOT_COUNT,
  JOIN_SLOTS,
  LEFT,
  RECORD_SIZE_MASK,
  SIDE_EMPTY_KEY,
  SIDE_KEY_OFFSET,
  SIDE_MATCHED,
  SIDE_MATCHED_RULE,
  SIDE_UNMATCHED,
  SIDE_UNMATCHED_RULE,
  SIDE_WORDS,
  SLOTS_PER_ENTRY,
} from "../join-layout";
import { ITEM_BYTES, ITEM_TAG, SLOT_BYTES } from "../layout";
import { byteAt, increment, setWord, WORD, wordAt } from "./bytes";
import { emit } from "./emit";
import { hashKey, keySize, sameKey } from "./keys";
import { recordSize } from "./records";

/** Set in the size of a record in the table once it has found a partner. */
const MATCHED: usize = ~usize(RECORD_SIZE_MASK);

function sideOf(join: usize, isBuild: boolean): usize {
  const side = wordAt(join, JOIN_BUILD_SIDE) ^ usize(!isBuild);
  return join + (usize(JOIN_SIDES) + side * usize(SIDE_WORDS)) * WORD;
}

function isMatched(record: usize): boolean {
  return (wordAt(record, 0) & MATCHED) !== 0;
}

function markMatched(record: usize): void {
  setWord(record, 0, wordAt(record, 0) | MATCHED);
}

/** The slot that holds the key's first entry, or the empty one where that belongs. */
function slotOf(join: usize, key: usize, hash: u32): usize {
  const slots = wordAt(join, JOIN_SLOTS);
  const count = wordAt(join, JOIN_SLOT_COUNT);
  const keyOffset = wordAt(sideOf(join, true), SIDE_KEY_OFFSET);
  let slot = slots + usize((u64(hash) * u64(count)) >> 32) * SLOT_BYTES;
  while (wordAt(slot, 1)) {
    if (u32(wordAt(slot, 0)) === hash && sameKey(wordAt(wordAt(slot, 1), ENTRY_RECORD) + keyOffset, key)) break;
    slot += SLOT_BYTES;
    if (slot === slots + count * SLOT_BYTES) slot = slots;
  }
  return slot;
}

/** Indexes the records of [record, end). The entries go at `entries`, and the slots after them. */
export function buildTable(join: usize, record: usize, end: usize, entries: usize): void {
  let entry = entries;
  for (; record < end; record += recordSize(record)) {
    setWord(entry, ENTRY_RECORD, record);
    setWord(entry, ENTRY_NEXT, 0);
    entry += ENTRY_BYTES;
  }
  const slotCount = ((entry - entries) / ENTRY_BYTES) * SLOTS_PER_ENTRY + 1;
  setWord(join, JOIN_SLOTS, entry);
  setWord(join, JOIN_SLOT_COUNT, slotCount);
  memory.fill(entry, 0, slotCount * SLOT_BYTES);
  const keyOffset = wordAt(sideOf(join, true), SIDE_KEY_OFFSET);
  // Last to first, so that each key's entries end up linked in the order of their rows.
  while (entry > entries) {
    entry -= ENTRY_BYTES;
    const key = wordAt(entry, ENTRY_RECORD) + keyOffset;
    if (!keySize(key)) continue;
    const hash = hashKey(key, u32(wordAt(join, JOIN_SEED)));
    const slot = slotOf(join, key, hash);
    setWord(entry, ENTRY_NEXT, wordAt(slot, 1));
    setWord(slot, 0, hash);
    setWord(slot, 1, entry);
  }
}

/** Counts a record, once it is known whether it has a partner, and writes it alone where the rules say so. */
function settle(side: usize, record: usize, matched: boolean): boolean {
  const hasKey = keySize(record + wordAt(side, SIDE_KEY_OFFSET)) > 0;
  increment(side, matched ? SIDE_MATCHED : hasKey ? SIDE_UNMATCHED : SIDE_EMPTY_KEY);
  const rule = wordAt(side, matched ? SIDE_MATCHED_RULE : SIDE_UNMATCHED_RULE);
  return rule !== 0 && emit(rule, record, record);
}

/** Pairs a record with its partners. Returns whether a sink is full; JOIN_RESUME says if partners remain. */
function probeRecord(join: usize, record: usize): boolean {
  const pairRule = wordAt(join, JOIN_PAIR_RULE);
  const buildsLeft = wordAt(join, JOIN_BUILD_SIDE) === LEFT;
  let entry = wordAt(join, JOIN_RESUME);
  let isFull = false;
  if (!entry) {
    const side = sideOf(join, false);
    const key = record + wordAt(side, SIDE_KEY_OFFSET);
    entry = wordAt(slotOf(join, key, hashKey(key, u32(wordAt(join, JOIN_SEED)))), 1);
    if (wordAt(join, JOIN_SETTLES_PROBE)) isFull = settle(side, record, entry !== 0);
    // With no pairs to write, a key's partners need marking only once.
    if (!pairRule && entry && isMatched(wordAt(entry, ENTRY_RECORD))) entry = 0;
  }
  for (; entry && !isFull; entry = wordAt(entry, ENTRY_NEXT)) {
    const partner = wordAt(entry, ENTRY_RECORD);
    markMatched(partner);
    isFull = emit(pairRule, buildsLeft ? partner : record, buildsLeft ? record : partner);
  }
  setWord(join, JOIN_RESUME, entry);
  return isFull;
}

export function probe(join: usize, record: usize, end: usize): usize {
  for (let isFull = false; record < end && !isFull; ) {
    isFull = probeRecord(join, record);
    if (!wordAt(join, JOIN_RESUME)) record += recordSize(record);
  }
  return record;
}

/** Settles the table's records, once all probing is done. */
export function settleTable(join: usize, record: usize, end: usize): usize {
  for (let isFull = false; record < end && !isFull; record += recordSize(record)) {
    isFull = settle(sideOf(join, true), record, isMatched(record));
  }
  return record;
}

/**
 * Probes and settles in the order of sorted items, which list the probing records of a key before the table's.
 * The table's records are those from address `table` on.
 */
export function joinInOrder(join: usize, table: usize, item: usize, end: usize): usize {
  for (let isFull = false; item < end && !isFull; ) {
    const record = wordAt(item, ITEM_TAG);
    isFull = record < table ? probeRecord(join, record) : settle(sideOf(join, true), record, isMatched(record));
    if (!wordAt(join, JOIN_RESUME)) item += ITEM_BYTES;
  }
  return item;
}

/** Makes `marks`, a byte for each record, and the records' own marks each the union of the two. */
export function uniteMarks(record: usize, end: usize, marks: usize): void {
  for (; record < end; record += recordSize(record)) {
    if (byteAt(marks)) markMatched(record);
    store<u8>(marks++, u8(isMatched(record)));
  }
}

/** The entry whose key is the first to be repeated, or 0. The repetition is its next entry. */
export function firstRepeated(join: usize, entry: usize): usize {
  let found: usize = 0;
  for (; entry < wordAt(join, JOIN_SLOTS); entry += ENTRY_BYTES) {
    const next = wordAt(entry, ENTRY_NEXT);
    if (next && (!found || next < wordAt(found, ENTRY_NEXT))) found = entry;
  }
  return found;
}

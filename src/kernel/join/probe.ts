// Passes records through the join's table. Each loop that writes stops at a full sink, and returns where to go on.

import { add, copyExact, setResult, setWord, WORD, wordAt } from "../common/bytes";
import { keySize } from "../common/keys";
import { BLOCK_BYTES, FOUND, keepFetched, RECORDS } from "../common/slots";
import {
  ENTRY_NEXT,
  ENTRY_RECORD,
  JOIN_BUILD_SIDE,
  JOIN_ENTRIES,
  JOIN_HITS,
  JOIN_ONLY_COUNTS,
  JOIN_PAIR_RULE,
  JOIN_PAIRS_ARE_PLAIN,
  JOIN_RESUME,
  JOIN_SETTLES_PROBE,
  JOIN_SLOTS,
  LEFT,
  RULE_SINK,
  SIDE_EMPTY_KEY,
  SIDE_KEY_OFFSET,
  SIDE_MATCHED,
  SIDE_MATCHED_RULE,
  SIDE_SAMPLE,
  SIDE_UNMATCHED,
  SIDE_UNMATCHED_RULE,
  SINK_CURSOR,
  SINK_LIMIT,
  SINK_ROWS,
} from "../join-layout";
import { ITEM_BYTES, ITEM_TAG, RESULT_NEXT } from "../layout";
import { emit, emitPlainPair, isSinkFull, writePlainPair } from "./emit";
import { recordSize } from "./records";
import { countHit, countUnwritten } from "./repeats";
import { fetchChains, fetchRecord, isMatched, keyOffsetOf, lookAhead, lookUp, markMatched, sideOf } from "./table";
import { sampleKey, wantsNextKey } from "./top-keys";

function count(side: usize, key: usize, matched: boolean, mayOffer: boolean = true): void {
  add(side, matched ? SIDE_MATCHED : keySize(key) ? SIDE_UNMATCHED : SIDE_EMPTY_KEY, 1);
  if (!matched && keySize(key)) sampleKey(wordAt(side, SIDE_SAMPLE), key, mayOffer);
}

/** Counts a record without a partner, unless it is also to be written or sampled. Says whether it did. */
function countsQuietly(side: usize, record: usize): boolean {
  if (wordAt(side, SIDE_UNMATCHED_RULE) || wantsNextKey(wordAt(side, SIDE_SAMPLE))) return false;
  count(side, record + wordAt(side, SIDE_KEY_OFFSET), false, false);
  return true;
}

/** Counts a record, once it is known whether it has a partner, and writes it alone where the rules say so. */
function settle(side: usize, record: usize, matched: boolean): boolean {
  count(side, record + wordAt(side, SIDE_KEY_OFFSET), matched);
  const rule = wordAt(side, matched ? SIDE_MATCHED_RULE : SIDE_UNMATCHED_RULE);
  return rule !== 0 && emit(rule, record, record);
}

/**
 * Pairs a record with the partners from `entry` on, or with those that remain of them. Returns whether a sink is
 * full; JOIN_RESUME then says if any remain.
 */
function pairUp(join: usize, side: usize, record: usize, entry: usize): boolean {
  let pairRule = wordAt(join, JOIN_PAIR_RULE);
  let isFull = false;
  if (wordAt(join, JOIN_RESUME)) entry = wordAt(join, JOIN_RESUME);
  else {
    if (wordAt(join, JOIN_SETTLES_PROBE)) isFull = settle(side, record, entry !== 0);
    if (pairRule && entry && wordAt(entry, ENTRY_NEXT)) {
      countHit(join, entry);
      if (wordAt(join, JOIN_ONLY_COUNTS)) {
        countUnwritten(join, record, entry);
        pairRule = 0;
      }
    }
    // With no pairs to write, a key's partners need marking only once.
    if (!pairRule && entry && isMatched(wordAt(entry, ENTRY_RECORD))) entry = 0;
  }
  const buildsLeft = wordAt(join, JOIN_BUILD_SIDE) === LEFT;
  const isPlain = pairRule && wordAt(join, JOIN_PAIRS_ARE_PLAIN);
  for (; entry && !isFull; entry = wordAt(entry, ENTRY_NEXT)) {
    const partner = wordAt(entry, ENTRY_RECORD);
    const left = select<usize>(partner, record, buildsLeft);
    const right = select<usize>(record, partner, buildsLeft);
    markMatched(partner);
    isFull = isPlain ? emitPlainPair(pairRule, left, right) : emit(pairRule, left, right);
  }
  setWord(join, JOIN_RESUME, entry);
  return isFull;
}

/**
 * Handles the usual records from `found` on: those with one partner, and those with none that are only counted.
 * It makes no call, not even for the sample, since that would cost it its registers.
 * Stops at any other or at a full sink, and returns its place in FOUND. Leaves the record in RESULT_NEXT.
 */
export function pairUpPlainly(join: usize, record: usize, found: usize, foundEnd: usize): usize {
  const side = sideOf(join, false);
  const rule = wordAt(join, JOIN_PAIR_RULE);
  const sink = wordAt(rule, RULE_SINK);
  const buildsLeft = wordAt(join, JOIN_BUILD_SIDE) === LEFT;
  let out = wordAt(sink, SINK_CURSOR);
  let pairs: usize = 0;
  for (; found < foundEnd && out <= wordAt(sink, SINK_LIMIT); found += WORD) {
    const entry = wordAt(found, 0);
    if (entry) {
      if (wordAt(entry, ENTRY_NEXT)) break;
      const partner = wordAt(entry, ENTRY_RECORD);
      markMatched(partner);
      out = writePlainPair(
        out,
        rule,
        select<usize>(partner, record, buildsLeft),
        select<usize>(record, partner, buildsLeft),
      );
      pairs++;
    } else if (!countsQuietly(side, record)) break;
    record += recordSize(record);
  }
  setWord(sink, SINK_CURSOR, out);
  add(sink, SINK_ROWS, pairs);
  add(side, SIDE_MATCHED, pairs);
  setResult(RESULT_NEXT, record);
  return found;
}

/** Whether some record has had several partners to be written with. */
function writesRepeats(join: usize): boolean {
  return wordAt(join, JOIN_HITS) !== 0 && !wordAt(join, JOIN_ONLY_COUNTS);
}

export function probe(join: usize, record: usize, end: usize): usize {
  const side = sideOf(join, false);
  const isPlain = wordAt(join, JOIN_PAIRS_ARE_PLAIN) && wordAt(join, JOIN_SETTLES_PROBE);
  while (record < end) {
    const foundEnd = lookAhead(join, record, end, keyOffsetOf(join, false));
    if (writesRepeats(join)) fetchChains(foundEnd);
    for (let found = FOUND; found < foundEnd; found += WORD) {
      if (isPlain && !wordAt(join, JOIN_RESUME)) {
        found = pairUpPlainly(join, record, found, foundEnd);
        record = wordAt(0, RESULT_NEXT);
        if (isSinkFull(wordAt(wordAt(join, JOIN_PAIR_RULE), RULE_SINK))) return record;
        if (found === foundEnd) break;
      }
      const stops = pairUp(join, side, record, wordAt(found, 0));
      if (!wordAt(join, JOIN_RESUME)) record += recordSize(record);
      if (stops) return record;
    }
  }
  return record;
}

/**
 * Counts the indexed rows that have no partner and drops them from the index, so that they are never packed.
 * [record, end) holds the rows' keys, as records without pieces. Returns how many rows are left.
 */
export function dropUnmatched(join: usize, record: usize, end: usize, index: usize, rowSize: usize): usize {
  const side = sideOf(join, false);
  let kept = index;
  for (let row = index; record < end; ) {
    const foundEnd = lookAhead(join, record, end, WORD);
    for (let found = FOUND; found < foundEnd; found += WORD) {
      if (wordAt(found, 0)) kept = copyExact(kept, row, rowSize);
      else count(side, record + WORD, false);
      record += recordSize(record);
      row += rowSize;
    }
  }
  return (kept - index) / rowSize;
}

/** Counts a hit for each record that has a partner, and does nothing else. */
export function countHits(join: usize, record: usize, end: usize): void {
  while (record < end) {
    const foundEnd = lookAhead(join, record, end, keyOffsetOf(join, false));
    for (let found = FOUND; found < foundEnd; found += WORD) {
      if (wordAt(found, 0)) countHit(join, wordAt(found, 0));
      record += recordSize(record);
    }
  }
}

/** Counts the table's records for as long as that is all they need, and without a call. Returns the next. */
export function settlePlainly(side: usize, record: usize, end: usize): usize {
  const writesMatched = wordAt(side, SIDE_MATCHED_RULE) !== 0;
  let matched: usize = 0;
  for (; record < end; record += recordSize(record)) {
    if (isMatched(record)) {
      if (writesMatched) break;
      matched++;
    } else if (!countsQuietly(side, record)) break;
  }
  add(side, SIDE_MATCHED, matched);
  return record;
}

/** Settles the table's records, once all probing is done. */
export function settleTable(join: usize, record: usize, end: usize): usize {
  const side = sideOf(join, true);
  for (let isFull = false; record < end && !isFull; record += recordSize(record)) {
    record = settlePlainly(side, record, end);
    if (record === end) break;
    isFull = settle(side, record, isMatched(record));
  }
  return record;
}

/**
 * Probes and settles in the order of sorted items, which list the probing records of a key before the table's.
 * Records that probe lie from address `first` on, and the table's from `table` on.
 */
export function joinInOrder(join: usize, first: usize, table: usize, item: usize, end: usize): usize {
  const looksUp = first < table && wordAt(join, JOIN_ENTRIES) < wordAt(join, JOIN_SLOTS);
  while (item < end) {
    let size: usize = 0;
    let fetched: usize = 0;
    for (let next = item; next < end && size < BLOCK_BYTES; next += ITEM_BYTES) {
      const record = wordAt(next, ITEM_TAG);
      // A table's record needs no lookup, and has its key elsewhere. The first that probes stands in for it.
      setWord(RECORDS + size, 0, select<usize>(record, first, record < table));
      fetched ^= fetchRecord(record);
      size += WORD;
    }
    keepFetched(fetched);
    if (looksUp) lookUp(join, size, keyOffsetOf(join, false));
    for (let at: usize = 0; at < size; at += WORD) {
      const record = wordAt(item, ITEM_TAG);
      const isFull =
        record < table
          ? pairUp(join, sideOf(join, false), record, looksUp ? wordAt(FOUND + at, 0) : 0)
          : settle(sideOf(join, true), record, isMatched(record));
      if (!wordAt(join, JOIN_RESUME)) item += ITEM_BYTES;
      if (isFull) return item;
    }
  }
  return item;
}

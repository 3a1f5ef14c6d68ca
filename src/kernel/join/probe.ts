// Probes the join's table with records. A loop that writes rows stops when an output is full, and returns the address
// at which to continue.
import { copyExact, WORD } from "../common/bytes";
import { keySize } from "../common/keys";
import { results } from "../common/results";
import { BLOCK_BYTES, FOUND, keepPrefetched, RECORDS } from "../common/slots";
import { ITEM_BYTES, itemAt } from "../common/sort";
import { mayBeBlank } from "../csv/line-kinds";
import { LEFT } from "../join-layout";
import { emit, emitSimplePair, Rule, writeSimplePair } from "./emit";
import { addHitsTo, countUnwritten } from "./hits";
import { Join, Side } from "./join";
import { logKey } from "./key-counts";
import { isMatched, markMatched, recordSize } from "./records";
import { entryAt, lookUp, lookUpBlock, prefetchChains, prefetchRecord } from "./table";
import { sampleKey, wantsNextKey } from "./top-keys";

function countUnmatched(side: Side, key: usize, maySample: boolean): void {
  if (keySize(key)) {
    side.unmatched++;
    sampleKey(side.unmatchedSample, key, maySample);
  } else side.emptyKey++;
}

/** Counts, samples and logs the key of a record without a partner. Returns whether a log is full. */
function noteUnmatched(side: Side, key: usize): boolean {
  countUnmatched(side, key, true);
  const log = side.unmatchedLog;
  return log !== null && keySize(key) > 0 && logKey(log, key);
}

/** Counts a record without a partner and returns true, unless the record must also be written, logged or sampled. */
function trySkipUnmatched(side: Side, record: usize): boolean {
  if (side.unmatchedRule || side.unmatchedLog || wantsNextKey(side.unmatchedSample)) return false;
  countUnmatched(side, record + side.keyOffset, false);
  return true;
}

/** Counts a record's outcome, and writes the rows that it makes on its own. Returns whether an output is full. */
function finishRecord(side: Side, record: usize, matched: boolean): boolean {
  if (matched) side.matched++;
  const isLogFull = !matched && noteUnmatched(side, record + side.keyOffset);
  const rule = matched ? side.matchedRule : side.unmatchedRule;
  return (rule !== null && emit(rule, record, record)) || isLogFull;
}

/**
 * Joins a probing record with the partners from `entry` on, or with those that remain after an interruption. Returns
 * whether an output is full, in which case `join.resumeAt` says whether any partners remain.
 */
function joinRecord(join: Join, record: usize, entry: usize): boolean {
  let pairRule = join.pairRule;
  let isFull = false;
  if (join.resumeAt) entry = join.resumeAt;
  else {
    if (join.isFirstPass) isFull = finishRecord(join.probe, record, entry !== 0);
    if (pairRule && entry && entryAt(entry).next) {
      addHitsTo(join.table, entry, 1);
      if (join.onlyCounts) {
        countUnwritten(join, record, entry);
        pairRule = null;
      }
    }
    // With no pairs to write, a key's partners need marking only once.
    if (!pairRule && entry && isMatched(entryAt(entry).record)) entry = 0;
  }
  const buildsLeft = join.buildSide === LEFT;
  const isSimple = join.pairsAreSimple;
  for (; entry && !isFull; entry = entryAt(entry).next) {
    const partner = entryAt(entry).record;
    const left = select<usize>(partner, record, buildsLeft);
    const right = select<usize>(record, partner, buildsLeft);
    markMatched(partner);
    isFull = pairRule && isSimple ? emitSimplePair(pairRule, left, right) : emit(pairRule, left, right);
  }
  join.resumeAt = entry;
  return isFull;
}

/**
 * The fast path of `probe`, for records with one partner and for unmatched records that are only counted. It calls
 * no function that is not inlined, so that its variables stay in registers. It stops at any other record or at a full
 * output, returns that record's place in FOUND, and leaves the record in `results.next`.
 */
export function probeFast(join: Join, rule: Rule, record: usize, found: usize, foundEnd: usize): usize {
  const side = join.probe;
  const output = rule.output;
  const steps = rule.steps;
  const buildsLeft = join.buildSide === LEFT;
  let out = output.position;
  let pairs: usize = 0;
  for (; found < foundEnd && out <= output.limit; found += WORD) {
    const entry = load<usize>(found);
    if (entry) {
      if (entryAt(entry).next) break;
      const partner = entryAt(entry).record;
      markMatched(partner);
      const left = select<usize>(partner, record, buildsLeft);
      const right = select<usize>(record, partner, buildsLeft);
      const end = writeSimplePair(out, steps, left, right);
      if (mayBeBlank(out, rule.delimiter)) break;
      out = end;
      pairs++;
    } else if (!trySkipUnmatched(side, record)) break;
    record += recordSize(record);
  }
  output.position = out;
  output.rows += pairs;
  side.matched += pairs;
  results.next = record;
  return found;
}

export function probe(join: Join, record: usize, end: usize): usize {
  const fastRule = join.pairsAreSimple && join.isFirstPass ? join.pairRule : null;
  while (record < end) {
    const foundEnd = lookUpBlock(join.table, record, end, join.probe.keyOffset);
    // A table has hits once some record has had several partners, and then more such records are likely.
    if (join.table.hits && !join.onlyCounts) prefetchChains(foundEnd);
    for (let found = FOUND; found < foundEnd; found += WORD) {
      if (fastRule && !join.resumeAt) {
        found = probeFast(join, fastRule, record, found, foundEnd);
        record = results.next;
        if (fastRule.output.isFull()) return record;
        if (found === foundEnd) break;
      }
      const isFull = joinRecord(join, record, load<usize>(found));
      if (!join.resumeAt) record += recordSize(record);
      if (isFull) return record;
    }
  }
  return record;
}

/**
 * Counts the indexed rows that have no partner and drops them from the index, so that they are never packed.
 * [record, end) holds the rows' keys, as records without pieces. Returns how many rows are left.
 */
export function dropUnmatched(join: Join, record: usize, end: usize, index: usize, rowSize: usize): usize {
  const side = join.probe;
  let kept = index;
  for (let row = index; record < end; ) {
    const foundEnd = lookUpBlock(join.table, record, end, WORD);
    for (let found = FOUND; found < foundEnd; found += WORD) {
      if (load<usize>(found)) kept = copyExact(kept, row, rowSize);
      else noteUnmatched(side, record + WORD);
      record += recordSize(record);
      row += rowSize;
    }
  }
  return (kept - index) / rowSize;
}

/** The fast path of `finishTable`. Counts records up to one that must be written or sampled, and returns that one. */
export function countTableRecords(side: Side, record: usize, end: usize): usize {
  const writesMatched = side.matchedRule !== null;
  let matched: usize = 0;
  for (; record < end; record += recordSize(record)) {
    if (isMatched(record)) {
      if (writesMatched) break;
      matched++;
    } else if (!trySkipUnmatched(side, record)) break;
  }
  side.matched += matched;
  return record;
}

/** Calls `finishRecord` for the table's records. Call it when all probing is done. */
export function finishTable(join: Join, record: usize, end: usize): usize {
  const side = join.build;
  for (let isFull = false; record < end && !isFull; record += recordSize(record)) {
    record = countTableRecords(side, record, end);
    if (record === end) break;
    isFull = finishRecord(side, record, isMatched(record));
  }
  return record;
}

/**
 * Joins probing records and finishes the table's records, in the order of sorted items. For each key, the items list
 * its probing records first. Those lie from `firstProbing` on, and the table's lie after them, from `firstInTable` on.
 */
export function joinInOrder(join: Join, firstProbing: usize, firstInTable: usize, item: usize, end: usize): usize {
  const looksUp = firstProbing < firstInTable && join.table.entries < join.table.slots;
  while (item < end) {
    let size: usize = 0;
    let loaded: usize = 0;
    for (let next = item; next < end && size < BLOCK_BYTES; next += ITEM_BYTES) {
      const record = itemAt(next).tag;
      // A table's record needs no lookup, and has another key offset. The first probing record takes its place.
      store<usize>(RECORDS + size, select<usize>(record, firstProbing, record < firstInTable));
      loaded ^= prefetchRecord(record);
      size += WORD;
    }
    keepPrefetched(loaded);
    if (looksUp) lookUp(join.table, size, join.probe.keyOffset);
    for (let at: usize = 0; at < size; at += WORD) {
      const record = itemAt(item).tag;
      const isFull =
        record < firstInTable
          ? joinRecord(join, record, looksUp ? load<usize>(FOUND + at) : 0)
          : finishRecord(join.build, record, isMatched(record));
      if (!join.resumeAt) item += ITEM_BYTES;
      if (isFull) return item;
    }
  }
  return item;
}

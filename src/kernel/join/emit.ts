// Writes output rows by copying pieces of records.

import { add, copyWide, setWord, WORD, wordAt } from "../common/bytes";
import { keyEnd } from "../common/keys";
import {
  KEY_PIECE,
  LEFT,
  NO_SIDE,
  RECORD_SIZE_MASK,
  RULE_KEY_STEPS,
  RULE_LINE_END_SIZE,
  RULE_NEXT,
  RULE_SINK,
  RULE_STEP_COUNT,
  RULE_STEPS,
  SINK_CURSOR,
  SINK_LIMIT,
  SINK_ROWS,
  STEP_END_WORD,
  STEP_KEY_OFFSET,
  STEP_PIECE,
  STEP_SIDE,
  STEP_TEXT,
  STEP_TEXT_SIZE,
  STEP_WORDS,
} from "../join-layout";
import { KEY_BYTES, QUOTE } from "../layout";

const STEP_BYTES = usize(STEP_WORDS) * WORD;
const TWO_QUOTES = QUOTE | (QUOTE << 8);

function pieceEnd(record: usize, step: usize): usize {
  return record + (wordAt(record, i32(wordAt(step, STEP_END_WORD))) & RECORD_SIZE_MASK);
}

function pieceStart(record: usize, step: usize): usize {
  const piece = i32(wordAt(step, STEP_PIECE));
  return piece > 0 ? record + wordAt(record, piece) : keyEnd(record + wordAt(step, STEP_KEY_OFFSET));
}

/** The bytes that a rule without key steps takes from a record of `side`, or with NO_SIDE those of its texts. */
export function measureSteps(rule: usize, side: i32, record: usize): usize {
  let size: usize = 0;
  let step = rule + usize(RULE_STEPS) * WORD;
  for (const end = step + wordAt(rule, RULE_STEP_COUNT) * STEP_BYTES; step < end; step += STEP_BYTES) {
    if (side === NO_SIDE) size += wordAt(step, STEP_TEXT_SIZE);
    else if (side === i32(wordAt(step, STEP_SIDE))) size += pieceEnd(record, step) - pieceStart(record, step);
  }
  return size;
}

function runSteps(out: usize, step: usize, stepsEnd: usize, left: usize, right: usize): usize {
  for (; step < stepsEnd; step += STEP_BYTES) {
    const side = i32(wordAt(step, STEP_SIDE));
    if (side !== NO_SIDE) {
      const record = side === LEFT ? left : right;
      let start = pieceStart(record, step);
      let end = pieceEnd(record, step);
      if (i32(wordAt(step, STEP_PIECE)) === KEY_PIECE) {
        end = start;
        start = record + wordAt(step, STEP_KEY_OFFSET) + KEY_BYTES;
      }
      out = copyWide(out, start, end - start);
    }
    out = copyWide(out, wordAt(step, STEP_TEXT), wordAt(step, STEP_TEXT_SIZE));
  }
  return out;
}

/** A step whose piece is the first, and whose text is at most two bytes. */
function copyFirstPiece(out: usize, record: usize, step: usize): usize {
  const start = keyEnd(record + wordAt(step, STEP_KEY_OFFSET));
  out = copyWide(out, start, pieceEnd(record, step) - start);
  store<u16>(out, load<u16>(wordAt(step, STEP_TEXT)));
  return out + wordAt(step, STEP_TEXT_SIZE);
}

export function isSinkFull(sink: usize): boolean {
  return wordAt(sink, SINK_CURSOR) > wordAt(sink, SINK_LIMIT);
}

/** Follows a rule and those after it. Returns whether a sink is now full. */
export function emit(rule: usize, left: usize, right: usize): boolean {
  let isFull = false;
  for (; rule; rule = wordAt(rule, RULE_NEXT)) {
    const sink = wordAt(rule, RULE_SINK);
    const start = wordAt(sink, SINK_CURSOR);
    const steps = rule + usize(RULE_STEPS) * WORD;
    const rowSteps = steps + wordAt(rule, RULE_KEY_STEPS) * STEP_BYTES;
    let row = start;
    if (rowSteps > steps) {
      row = runSteps(start + WORD + KEY_BYTES, steps, rowSteps, left, right);
      setWord(start, 1, row - start - WORD - KEY_BYTES);
    }
    let end = runSteps(row, rowSteps, steps + wordAt(rule, RULE_STEP_COUNT) * STEP_BYTES, left, right);
    if (end - row === wordAt(rule, RULE_LINE_END_SIZE)) {
      // A lone empty field is quoted, or readers would skip it as an empty line.
      store<u32>(row, TWO_QUOTES | (load<u32>(row) << 16));
      end += 2;
    }
    if (row > start) setWord(start, 0, end - start);
    setWord(sink, SINK_CURSOR, end);
    add(sink, SINK_ROWS, 1);
    if (isSinkFull(sink)) isFull = true;
  }
  return isFull;
}

/** What `emit` writes for a plain pair, in a fraction of the instructions. See JOIN_PAIRS_ARE_PLAIN. */
export function writePlainPair(out: usize, rule: usize, left: usize, right: usize): usize {
  const steps = rule + usize(RULE_STEPS) * WORD;
  return copyFirstPiece(copyFirstPiece(out, left, steps), right, steps + STEP_BYTES);
}

export function emitPlainPair(rule: usize, left: usize, right: usize): boolean {
  const sink = wordAt(rule, RULE_SINK);
  setWord(sink, SINK_CURSOR, writePlainPair(wordAt(sink, SINK_CURSOR), rule, left, right));
  add(sink, SINK_ROWS, 1);
  return isSinkFull(sink);
}

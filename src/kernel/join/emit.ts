// Writes output rows by copying pieces of records. join/plan/row-rules.ts decides the rules and their steps.
import { byteAt, copyWide, setWord, WORD, wordAt } from "../common/bytes";
import { keyEnd } from "../common/keys";
import { isBlankByte, mayBeBlank } from "../csv/line-kinds";
import { KEY_PIECE, LEFT, NO_SIDE, RECORD_SIZE_MASK } from "../join-layout";
import { KEY_BYTES, QUOTE } from "../layout";

/** The state of an output's buffer. The buffer has room for one row beyond its limit. */
@unmanaged
export class OutputCursor {
  position: usize;
  limit: usize;
  rows: usize;

  isFull(): boolean {
    return this.position > this.limit;
  }
}

/** Writes one row to an output. A rule with key steps writes a record instead, which a later stage sorts by key. */
@unmanaged
export class Rule {
  output: OutputCursor;
  /** An array of Step. Those before `rowSteps` make the key, and those from there to `stepsEnd` make the row. */
  steps: usize;
  rowSteps: usize;
  stepsEnd: usize;
  delimiter: i32;
  lineEndSize: usize;
  /** Another rule to follow for the same records. */
  next: Rule | null;
}

/** Copies a piece of one side's record, and then a fixed text. */
@unmanaged
export class Step {
  /** LEFT, RIGHT or NO_SIDE. */
  side: i32;
  /** The number of the piece, or KEY_PIECE. */
  piece: i32;
  /** The word of the record that says where the piece ends: the next piece's start, or the record's size. */
  endWord: i32;
  keyOffset: usize;
  text: usize;
  textSize: usize;
}

const STEP_BYTES = offsetof<Step>();

function pieceStart(record: usize, step: Step): usize {
  return step.piece > 0 ? record + wordAt(record, step.piece) : keyEnd(record + step.keyOffset);
}

function pieceEnd(record: usize, step: Step): usize {
  return record + (wordAt(record, step.endWord) & RECORD_SIZE_MASK);
}

/** The bytes of a row that come from a record of `side`. With NO_SIDE, the bytes of the row's fixed texts. */
export function measureSteps(rule: Rule, side: i32, record: usize): usize {
  let size: usize = 0;
  for (let at = rule.steps; at < rule.stepsEnd; at += STEP_BYTES) {
    const step = changetype<Step>(at);
    if (side === NO_SIDE) size += step.textSize;
    else if (side === step.side) size += pieceEnd(record, step) - pieceStart(record, step);
  }
  // `emit` quotes a lone empty field.
  const first = changetype<Step>(rule.steps);
  const isLone =
    rule.steps + STEP_BYTES === rule.stepsEnd && first.side === side && first.textSize === rule.lineEndSize;
  return isLone && size === 0 ? 2 : size;
}

function runSteps(out: usize, at: usize, stepsEnd: usize, left: usize, right: usize): usize {
  for (; at < stepsEnd; at += STEP_BYTES) {
    const step = changetype<Step>(at);
    if (step.side !== NO_SIDE) {
      const record = step.side === LEFT ? left : right;
      let start = pieceStart(record, step);
      let end = pieceEnd(record, step);
      if (step.piece === KEY_PIECE) {
        end = start;
        start = record + step.keyOffset + KEY_BYTES;
      }
      out = copyWide(out, start, end - start);
    }
    out = copyWide(out, step.text, step.textSize);
  }
  return out;
}

/** Quotes the first field of a row that readers would skip as a blank line. Returns the row's end. */
export function quoteBlankRow(rule: Rule, row: usize, end: usize): usize {
  let firstEnd = end - rule.lineEndSize;
  for (let at = firstEnd; at > row; ) {
    if (byteAt(--at) === rule.delimiter) firstEnd = at;
    else if (!isBlankByte(byteAt(at))) return end;
  }
  memory.copy(firstEnd + 2, firstEnd, end - firstEnd);
  memory.copy(row + 1, row, firstEnd - row);
  store<u8>(row, QUOTE);
  store<u8>(firstEnd + 1, QUOTE);
  return end + 2;
}

/** Follows a rule, if there is one, and those after it. Returns whether an output is now full. */
export function emit(rule: Rule | null, left: usize, right: usize): boolean {
  let isFull = false;
  while (rule) {
    const output = rule.output;
    const start = output.position;
    let row = start;
    if (rule.rowSteps > rule.steps) {
      row = runSteps(start + WORD + KEY_BYTES, rule.steps, rule.rowSteps, left, right);
      setWord(start, 1, row - start - WORD - KEY_BYTES);
    }
    let end = runSteps(row, rule.rowSteps, rule.stepsEnd, left, right);
    if (mayBeBlank(row, rule.delimiter)) end = quoteBlankRow(rule, row, end);
    if (row > start) setWord(start, 0, end - start);
    output.position = end;
    output.rows++;
    if (output.isFull()) isFull = true;
    rule = rule.next;
  }
  return isFull;
}

/** Runs a step whose piece is the first, and whose text is at most two bytes. */
function copyFirstPiece(out: usize, record: usize, step: Step): usize {
  const start = keyEnd(record + step.keyOffset);
  out = copyWide(out, start, pieceEnd(record, step) - start);
  store<u16>(out, load<u16>(step.text));
  return out + step.textSize;
}

/** Writes the row that `emit` would unless it is blank, in far fewer instructions. See `Join.pairsAreSimple`. */
export function writeSimplePair(out: usize, steps: usize, left: usize, right: usize): usize {
  out = copyFirstPiece(out, left, changetype<Step>(steps));
  return copyFirstPiece(out, right, changetype<Step>(steps + STEP_BYTES));
}

export function emitSimplePair(rule: Rule, left: usize, right: usize): boolean {
  const output = rule.output;
  const row = output.position;
  const end = writeSimplePair(row, rule.steps, left, right);
  output.position = mayBeBlank(row, rule.delimiter) ? quoteBlankRow(rule, row, end) : end;
  output.rows++;
  return output.isFull();
}

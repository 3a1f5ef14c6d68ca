// Notes which kinds of value each column of a batch holds, from which a typed output's columns are chosen.

import { byteAt, setWord, WORD, wordAt } from "../common/bytes";
import { fieldEnd } from "../csv/fields";
import {
  KIND_BOOLEAN,
  KIND_FRACTION,
  KIND_INTEGER,
  KIND_LONG_NUMBER,
  KIND_OTHER,
  LETTER_F,
  LETTER_T,
  MINUS,
  NOTED_KINDS,
  NOTED_SCALE,
  NOTED_WHOLE_DIGITS,
  NOTED_WORDS,
  POINT,
  SHORT_NUMBER,
  ZERO,
} from "../json-layout";
import { ROW_ENDS, TAG_NULL, TAG_STRING } from "../layout";
import { isDigit, skipDigits } from "./tokens";

function raise(noted: usize, word: i32, value: usize): void {
  setWord(noted, word, max(wordAt(noted, word), value));
}

function noteValue(noted: usize, tag: usize, end: usize): i32 {
  if (byteAt(tag) === TAG_NULL) return 0;
  if (byteAt(tag) === TAG_STRING) return KIND_OTHER;
  const first = byteAt(tag + 1);
  if (first === LETTER_T || first === LETTER_F) return KIND_BOOLEAN;
  if (first !== MINUS && !isDigit(first)) return KIND_OTHER;
  if (end - (tag + 1) > usize(SHORT_NUMBER)) return KIND_LONG_NUMBER;
  const digits = tag + 1 + usize(first === MINUS);
  // Whatever follows the batch's last value may be digits too.
  const point = min(skipDigits(digits), end);
  if (point < end && (byteAt(point) !== POINT || skipDigits(point + 1) < end)) return KIND_LONG_NUMBER;
  raise(noted, NOTED_WHOLE_DIGITS, point - digits);
  if (point < end) raise(noted, NOTED_SCALE, end - point - 1);
  return point < end || (first === MINUS && byteAt(digits) === ZERO) ? KIND_FRACTION : KIND_INTEGER;
}

/** Adds the indexed rows to `notes`, which has NOTED_WORDS for each column. */
export function noteJsonKinds(row: usize, rows: i32, columns: i32, notes: usize): void {
  for (; rows > 0; rows--, row += usize(ROW_ENDS + columns) * WORD) {
    for (let column = 0; column < columns; column++) {
      const noted = notes + usize(column * NOTED_WORDS) * WORD;
      const kind = noteValue(noted, fieldEnd(row, column - 1), fieldEnd(row, column));
      setWord(noted, NOTED_KINDS, wordAt(noted, NOTED_KINDS) | usize(kind));
    }
  }
}

// The characters that count as spaces at the edges of a key. EDGE_SPACE in ../unicode.ts is the same set.
import { SPACE } from "../layout";
import { byteAt } from "./bytes";

// The lowest first byte of a character of each length, in UTF-8.
export const TWO_BYTES = 0xc0;
const THREE_BYTES = 0xe0;
export const FOUR_BYTES = 0xf0;
const DELETE = 0x7f;
const NO_BREAK_SPACE = 0xa0;
const SOFT_HYPHEN = 0xad;
const ARABIC_LETTER_MARK = 0x61c;

/** The code of the character of two or three bytes at `at`. */
export function codeAt(at: usize): i32 {
  const code = ((byteAt(at) & 0x1f) << 6) | (byteAt(at + 1) & 0x3f);
  return byteAt(at) >= THREE_BYTES ? (code << 6) | (byteAt(at + 2) & 0x3f) : code;
}

/** For a character of two bytes. */
function isNarrowSpace(code: i32): boolean {
  return code <= NO_BREAK_SPACE || code === SOFT_HYPHEN || code === ARABIC_LETTER_MARK;
}

/** For a character of three bytes. */
function isWideSpace(code: i32): boolean {
  if (code >> 7 !== 0x2000 >> 7) return code === 0x1680 || code === 0x180e || code === 0x3000 || code === 0xfeff;
  return code <= 0x200f || (code >= 0x2028 && code <= 0x202f) || (code >= 0x205f && code <= 0x206f);
}

/** The size of the character at `at` if it is a space, and otherwise 0. */
function spaceSize(at: usize): usize {
  const first = byteAt(at);
  if (first < TWO_BYTES) return usize(first <= SPACE || first === DELETE);
  if (first < THREE_BYTES) return isNarrowSpace(codeAt(at)) ? 2 : 0;
  return first < FOUR_BYTES && isWideSpace(codeAt(at)) ? 3 : 0;
}

/** Moves `start` past spaces, but not past `end`. */
export function trimStart(start: usize, end: usize): usize {
  while (start < end) {
    const size = spaceSize(start);
    if (!size) return start;
    start += size;
  }
  return end;
}

/** Moves `end` back over spaces, but not past `start`. */
export function trimEnd(start: usize, end: usize): usize {
  while (start < end) {
    let last = end - 1;
    while (byteAt(last) > DELETE && byteAt(last) < TWO_BYTES && last > start) last--;
    if (!spaceSize(last)) break;
    end = last;
  }
  return end;
}

// Makes a key's text that is not ASCII independent of its Unicode form and, if asked, of its case.

import { byteAt, inRange, setWord, VECTOR, wordAt } from "../common/bytes";
import { codeAt, FOUR_BYTES, TWO_BYTES } from "../common/spaces";
import { CHAR_MAY_COMPOSE, CHAR_ODD_CASE, KEY_EXACT, KEY_IGNORE_CASE } from "../join-layout";
import { FOLDED_CHARS_ADDRESS } from "../layout";

// The host supplies these two, from ../unicode.ts.
/** Normalises, and perhaps lower-cases, UTF-8 text that is not ASCII. Writes it at `out` and returns its end. */
declare function foldText(start: usize, end: usize, out: usize, keyRules: i32): usize;
/** The UTF-8 of the lower case of a character from U+0080 to U+FFFF, lowest byte first, or a CHAR_ constant. */
declare function foldChar(code: i32): i32;

/** The result of `foldChar` for the character at `at`, which is not ASCII. Results are cached. */
function foldedAt(at: usize): i32 {
  if (byteAt(at) >= FOUR_BYTES) return CHAR_MAY_COMPOSE;
  const code = codeAt(at);
  if (!wordAt(FOLDED_CHARS_ADDRESS, code)) setWord(FOLDED_CHARS_ADDRESS, code, foldChar(code));
  return i32(wordAt(FOLDED_CHARS_ADDRESS, code));
}

/**
 * Whether the text is sure to be in NFC already. The first byte shows that for a character below U+0300, basic
 * Cyrillic (U+0400 to U+047F), a common ideograph (U+4000 to U+9FFF) and a Hangul syllable from U+B000 on.
 */
function isComposed(at: usize, end: usize): boolean {
  for (; at < end; at += VECTOR) {
    const bytes = v128.load(at);
    const small = v128.or(inRange(bytes, 0, 0xcb), inRange(bytes, 0xd0, 0xd1));
    const asian = v128.or(inRange(bytes, 0xe4, 0xe9), inRange(bytes, 0xeb, 0xed));
    for (let unsure = i8x16.bitmask(v128.not(v128.or(small, asian))); unsure; unsure &= unsure - 1) {
      const char = at + usize(ctz(unsure));
      if (char >= end) return true;
      if (foldedAt(char) === CHAR_MAY_COMPOSE) return false;
    }
  }
  return true;
}

/** Lower-cases composed text, except for its ASCII letters. Returns false if some character needs the host. */
function lowerComposed(out: usize, at: usize, end: usize): boolean {
  while (at < end) {
    if (byteAt(at) < TWO_BYTES) store<u8>(out++, load<u8>(at++));
    else {
      const lower = foldedAt(at);
      if (lower === CHAR_ODD_CASE || lower === CHAR_MAY_COMPOSE) return false;
      store<u16>(out, lower);
      out += 2;
      at += 2;
      if (lower >> 16) {
        store<u8>(out++, lower >> 16);
        at++;
      }
    }
  }
  return true;
}

/** Writes the folded text at `out`, which may be `start`, and returns its end. Returns 0 if it needs no change. */
export function fold(out: usize, start: usize, end: usize, rules: i32): usize {
  if (!(rules & KEY_IGNORE_CASE))
    return rules & KEY_EXACT || isComposed(start, end) ? 0 : foldText(start, end, out, rules);
  if (isComposed(start, end) && lowerComposed(out, start, end)) return out + end - start;
  return foldText(start, end, out, rules);
}

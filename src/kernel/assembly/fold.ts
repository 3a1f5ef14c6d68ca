// Makes a key's text that is not ASCII independent of its Unicode form and, if asked, of its case.
import { KEY_EXACT, KEY_IGNORE_CASE } from "../join-layout";
import { LOWER_CASES_ADDRESS, SCRATCH_ADDRESS } from "../layout";
import { byteAt, inRange, VECTOR } from "./bytes";
import { foldText } from "./host";

/** In the table of lower cases: the character's is not two bytes long. 0 is one that nobody has asked for yet. */
const NOT_TWO_BYTES: u16 = 1;

/**
 * Whether the text is sure to be in NFC already. It is if every character is below U+0300, basic Cyrillic
 * (U+0400 to U+047F), a common ideograph (U+4000 to U+9FFF) or a Hangul syllable from U+B000 on.
 */
function isComposed(at: usize, end: usize): boolean {
  for (; at < end; at += VECTOR) {
    const bytes = v128.load(at);
    const small = v128.or(inRange(bytes, 0, 0xcb), inRange(bytes, 0xd0, 0xd1));
    const asian = v128.or(inRange(bytes, 0xe4, 0xe9), inRange(bytes, 0xeb, 0xed));
    const unsure = i8x16.bitmask(v128.not(v128.or(small, asian)));
    if (unsure) return at + usize(ctz(unsure)) >= end;
  }
  return true;
}

/** The lower case of the two-byte character at `at`. The host is asked once for each. */
function lowerCaseAt(at: usize): u16 {
  const known = usize(LOWER_CASES_ADDRESS + 2 * (((byteAt(at) & 0x1f) << 6) | (byteAt(at + 1) & 0x3f)));
  if (!load<u16>(known)) {
    const size = foldText(at, at + 2, SCRATCH_ADDRESS, KEY_IGNORE_CASE | KEY_EXACT) - SCRATCH_ADDRESS;
    store<u16>(known, size === 2 ? load<u16>(SCRATCH_ADDRESS) : NOT_TWO_BYTES);
  }
  return load<u16>(known);
}

/** Lower-cases composed text, in which only characters of two bytes have a case beside ASCII. False if it cannot. */
function lowerComposed(out: usize, at: usize, end: usize): boolean {
  while (at < end) {
    if ((byteAt(at) & 0xe0) !== 0xc0) store<u8>(out++, load<u8>(at++));
    else {
      const lower = lowerCaseAt(at);
      if (lower === NOT_TWO_BYTES) return false;
      store<u16>(out, lower);
      out += 2;
      at += 2;
    }
  }
  return true;
}

/** Writes the folded text at `out`, which may be `start`, and returns its end; or returns 0 if it is as it should be. */
export function fold(out: usize, start: usize, end: usize, rules: i32): usize {
  if (!(rules & KEY_IGNORE_CASE))
    return rules & KEY_EXACT || isComposed(start, end) ? 0 : foldText(start, end, out, rules);
  if (isComposed(start, end) && lowerComposed(out, start, end)) return out + end - start;
  return foldText(start, end, out, rules);
}

// The fast path, for rows as programs write them: fields in the columns' order, and at most a space between tokens.

import { byteAt, CASE_BIT, inRange, VECTOR, WORD } from "../common/bytes";
import { keyEnd, keySize, sharedBytes } from "../common/keys";
import { CLOSE_BRACE, MINUS, POINT, ZERO } from "../json-layout";
import { COMMA, KEY_BYTES, QUOTE, SPACE, TAG_JSON, TAG_NULL, TAG_STRING } from "../layout";
import { JsonScanner } from "./scanner";
import { LETTER_E, specialBytes } from "./tokens";
import { copyJsonValue } from "./values";

/** After this many missing fields, looking the row's names up is likely to be faster than trying each column. */
const MOST_MISSING = 64;

/** How many of a vector's first bytes have their bits set in `mask`. */
function leadingRun(mask: i32): usize {
  return usize(ctz(~mask));
}

function startsWith(at: usize, label: usize): boolean {
  const size = keySize(label);
  const same = leadingRun(i8x16.bitmask(i8x16.eq(v128.load(at), v128.load(label, KEY_BYTES))));
  if (same >= size) return true;
  // The bytes at `at` stand for a first key, whose size `sharedBytes` does not read.
  return same === VECTOR && sharedBytes(at - KEY_BYTES, label, VECTOR, size) === size;
}

/** Whether a sign, the digits up to `point`, and a fraction up to `size` are a whole valid number within a vector. */
function isShortNumber(at: usize, sign: usize, point: usize, size: usize): boolean {
  const hasLeadingZero = byteAt(at + sign) === ZERO && point > sign + 1;
  return point > sign && !hasLeadingZero && size < VECTOR && (byteAt(at + size) | CASE_BIT) !== LETTER_E;
}

/**
 * Writes the object at `at` as tagged fields at `out`, and the end of each at `ends`. Returns the end of the object,
 * or 0 if it is invalid or not usual.
 */
export function scanUsualJsonRow(scanner: JsonScanner, at: usize, ends: usize, out: usize): usize {
  const lastEnd = ends + usize(scanner.fields) * WORD;
  let missing = 0;
  at++;
  for (let label = scanner.labels; ends < lastEnd; label = keyEnd(label), ends += WORD) {
    if (!startsWith(at, label)) {
      if (++missing > MOST_MISSING) return 0;
      store<u8>(out++, TAG_NULL);
      store<usize>(ends, out);
      continue;
    }
    at += keySize(label);
    if (byteAt(at) === SPACE) at++;

    // Short strings and numbers are copied here. Their checks are branches, which the next field need not wait for.
    const value = at;
    const first = byteAt(at);
    if (first === QUOTE) {
      const text = v128.load(at, 1);
      const size = usize(ctz(i8x16.bitmask(specialBytes(text)) | (1 << i32(VECTOR))));
      if (byteAt(at + 1 + size) === QUOTE) {
        store<u8>(out, TAG_STRING);
        v128.store(out, text, 1);
        out += 1 + size;
        at += 2 + size;
      }
    } else {
      const text = v128.load(at);
      const sign = i32(first === MINUS);
      const digits = i8x16.bitmask(inRange(text, ZERO, ZERO + 9)) | sign;
      const point = leadingRun(digits);
      let size = point;
      if (byteAt(at + point) === POINT) {
        size = leadingRun(digits | (1 << i32(point)));
        if (size === point + 1 && size < VECTOR) return 0;
      }
      if (isShortNumber(at, usize(sign), point, size)) {
        store<u8>(out, TAG_JSON);
        v128.store(out, text, 1);
        out += 1 + size;
        at += size;
      }
    }
    if (at === value) {
      at = copyJsonValue(scanner, at, out);
      if (!at) return 0;
      out = scanner.written;
    }
    store<usize>(ends, out);

    if (byteAt(at) !== COMMA) {
      for (ends += WORD; ends < lastEnd; ends += WORD) {
        store<u8>(out++, TAG_NULL);
        store<usize>(ends, out);
      }
      scanner.written = out;
      return byteAt(at) === CLOSE_BRACE ? at + 1 : 0;
    }
    if (byteAt(++at) === SPACE) at++;
  }
  return 0;
}

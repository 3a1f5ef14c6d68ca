// The fast path, for rows as programs write them: fields in the columns' order, and at most a space between tokens.

import { byteAt, copyWide, VECTOR, WORD } from "../common/bytes";
import { keyEnd, keySize } from "../common/keys";
import { CLOSE_BRACE } from "../json-layout";
import { COMMA, KEY_BYTES, QUOTE, SPACE, TAG_JSON, TAG_NULL, TAG_STRING } from "../layout";
import { JsonScanner } from "./scanner";
import { isDigit, numberEnd, specialBytes } from "./tokens";
import { copyJsonValue } from "./values";

/** After this many missing fields, looking the row's names up is likely to be faster than trying each column. */
const MOST_MISSING = 64;

function startsWith(at: usize, label: usize): boolean {
  const size = keySize(label);
  for (let same: usize = 0; same < size; same += VECTOR) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(at + same), v128.load(label + same, KEY_BYTES)));
    if (differing) return same + usize(ctz(differing)) >= size;
  }
  return true;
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

    const first = byteAt(at);
    const text = v128.load(at, 1);
    // If no byte is special, this is the size of the vector, and the byte after it may still be the closing quote.
    const textSize = usize(ctz(i8x16.bitmask(specialBytes(text)) | (1 << i32(VECTOR))));
    if (first === QUOTE && byteAt(at + 1 + textSize) === QUOTE) {
      store<u8>(out, TAG_STRING);
      v128.store(out, text, 1);
      out += 1 + textSize;
      at += 2 + textSize;
    } else if (isDigit(first)) {
      const end = numberEnd(at);
      if (!end) return 0;
      store<u8>(out, TAG_JSON);
      out = copyWide(out + 1, at, end - at);
      at = end;
    } else {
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

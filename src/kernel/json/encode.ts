// Writes tagged rows as JSON Lines.

import { byteAt, copyWide, splat, VECTOR } from "../common/bytes";
import { keyEnd, keySize } from "../common/keys";
import { ZERO } from "../json-layout";
import { BACKSLASH, FIRST_TAG, KEY_BYTES, QUOTE, SPACE, TAG_JSON, TAG_STRING } from "../layout";
import { escapeLetters, LETTER_A, NULL_WORD, specialBytes, UNICODE_ESCAPE } from "./tokens";

/** `\u00`, as a word. */
const CONTROL_ESCAPE: u32 = 0x3030755c;

@unmanaged
export class JsonEncoder {
  /** Keys that lie end to end: the text before each value, such as `,"name":`, and then the text that ends a row. */
  labels: usize;
  lastLabel: usize;
  /** The end of the lines that were written, and how many they are. */
  written: usize;
  rows: i32;
}

function tagsIn(bytes: v128): v128 {
  return i8x16.ge_u(bytes, splat(FIRST_TAG));
}

/** Escapes a byte as JSON.stringify does. */
export function writeEscape(out: usize, byte: i32): usize {
  const letter = byte >= SPACE ? byte : i32(i8x16.extract_lane_u(i8x16.swizzle(escapeLetters(), splat(byte)), 0));
  if (letter) {
    store<u16>(out, BACKSLASH | (letter << 8));
    return out + 2;
  }
  const low = byte & 15;
  store<u32>(out, CONTROL_ESCAPE);
  store<u8>(out, ZERO + (byte >> 4), 4);
  store<u8>(out, low < 10 ? ZERO + low : LETTER_A + low - 10, 5);
  return out + UNICODE_ESCAPE;
}

/**
 * Writes the rows in [at, end) at `out`, as many as start and end before `limit`, and returns the first of the others.
 * A tag must stand at `end`. Up to two labels and two vectors are written past the limit.
 */
export function encodeJsonRows(encoder: JsonEncoder, at: usize, end: usize, out: usize, limit: usize): usize {
  const lastLabel = encoder.lastLabel;
  encoder.rows = 0;
  encoder.written = out;
  while (at < end) {
    const row = at;
    for (let label = encoder.labels; label < lastLabel; label = keyEnd(label)) {
      if (out > limit) return row;
      out = copyWide(out, label + KEY_BYTES, keySize(label));
      const tag = byteAt(at++);
      if (tag === TAG_STRING) {
        store<u8>(out++, QUOTE);
        while (true) {
          const bytes = v128.load(at);
          v128.store(out, bytes);
          const size = usize(ctz(i8x16.bitmask(v128.or(specialBytes(bytes), tagsIn(bytes))) | (1 << i32(VECTOR))));
          at += size;
          out += size;
          if (byteAt(at) >= FIRST_TAG) break;
          if (size < VECTOR) out = writeEscape(out, byteAt(at++));
          if (out > limit) return row;
        }
        store<u8>(out++, QUOTE);
      } else if (tag === TAG_JSON) {
        while (true) {
          const bytes = v128.load(at);
          v128.store(out, bytes);
          const size = usize(ctz(i8x16.bitmask(tagsIn(bytes)) | (1 << i32(VECTOR))));
          at += size;
          out += size;
          if (size < VECTOR) break;
          if (out > limit) return row;
        }
      } else {
        store<u32>(out, NULL_WORD);
        out += 4;
      }
    }
    out = copyWide(out, lastLabel + KEY_BYTES, keySize(lastLabel));
    encoder.written = out;
    encoder.rows++;
  }
  return at;
}

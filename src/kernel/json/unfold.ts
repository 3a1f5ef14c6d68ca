// Turns an array of objects, or objects that span lines, into JSON Lines. Every byte keeps its place.

import { anyOf, byteAt, CASE_BIT, splat, VECTOR } from "../common/bytes";
import { CLOSE_BRACE, OPEN_BRACE } from "../json-layout";
import { BACKSLASH, COMMA, LF, QUOTE, SPACE } from "../layout";

/**
 * Makes each `separator` between two rows a line feed, and any other line feed outside a string a space. A row
 * starts at `start`. Returns the end of the last separator, or `start`. The scanner finds any invalid syntax.
 */
export function unfoldJson(start: usize, end: usize, separator: i32): usize {
  let linesEnd = start;
  let depth = 0;
  let isInString = false;
  let escaped: usize = 0;
  for (let vector = start; vector < end; vector += VECTOR) {
    const bytes = v128.load(vector);
    const asBraces = v128.or(bytes, splat(CASE_BIT));
    const brackets = v128.or(i8x16.eq(asBraces, splat(OPEN_BRACE)), i8x16.eq(asBraces, splat(CLOSE_BRACE)));
    const others = v128.or(anyOf(bytes, splat(QUOTE), splat(BACKSLASH), splat(LF)), i8x16.eq(bytes, splat(COMMA)));
    for (let marks = i8x16.bitmask(v128.or(brackets, others)); marks; marks &= marks - 1) {
      const at = vector + usize(ctz(marks));
      if (at >= end) break;
      const byte = byteAt(at);
      if (at === escaped) continue;
      if (byte === QUOTE) isInString = !isInString;
      else if (isInString) {
        if (byte === BACKSLASH) escaped = at + 1;
        // A string cannot hold a line feed. The scanner must get this line in order to report that.
        else if (byte === LF) return at + 1;
      } else if (byte === separator && depth <= 0) {
        store<u8>(at, LF);
        linesEnd = at + 1;
      } else if (byte === LF) store<u8>(at, SPACE);
      else depth += i32((byte | CASE_BIT) === OPEN_BRACE) - i32((byte | CASE_BIT) === CLOSE_BRACE);
    }
  }
  return linesEnd;
}

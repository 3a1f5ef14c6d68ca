// Finds the nested values that paths such as `user.id` name. The row is known to be valid.

import { byteAt, setWord, WORD } from "../common/bytes";
import { keyEnd } from "../common/keys";
import { COLON, JSON_REPEATED_FIELD, OPEN_BRACE, POINT } from "../json-layout";
import { COMMA, KEY_BYTES, QUOTE, TAG_NULL } from "../layout";
import { fail, JsonScanner } from "./scanner";
import { skipBlanks, skipPast } from "./tokens";
import { copyJsonValue, copyString } from "./values";

/** Where the rest of a path starts, if it starts with the tagged name in the scratch space. Otherwise 0. */
function afterName(scanner: JsonScanner, path: usize, pathEnd: usize): usize {
  for (let name = scanner.scratch + 1; name < scanner.written; name++, path++)
    if (path === pathEnd || byteAt(name) !== byteAt(path)) return 0;
  return path;
}

/** Searches the object at `at`, and returns its end. A name may hold dots itself, so every member is tried. */
function search(scanner: JsonScanner, at: usize, path: usize, pathEnd: usize, isRow: boolean): usize {
  for (at = skipBlanks(at + 1); byteAt(at) === QUOTE; ) {
    at = skipPast(scanner, copyString(scanner, at, scanner.scratch), COLON);
    const rest = afterName(scanner, path, pathEnd);
    // A field of the row itself is a column of its own.
    if (rest === pathEnd && !isRow) {
      scanner.found = at;
      scanner.foundCount++;
    }
    const leadsOn = rest && rest < pathEnd && byteAt(rest) === POINT && byteAt(at) === OPEN_BRACE;
    at = skipBlanks(
      leadsOn ? search(scanner, at, rest + 1, pathEnd, false) : copyJsonValue(scanner, at, scanner.scratch),
    );
    if (byteAt(at) === COMMA) at = skipBlanks(at + 1);
  }
  return at + 1;
}

/** Writes each path's value in `row` at `out`, and its end at `ends`. Returns the last end, or 0 for a fault. */
export function copyPathValues(scanner: JsonScanner, row: usize, ends: usize, out: usize): usize {
  for (let number = 0, path = scanner.paths; number < scanner.pathCount; number++, path = keyEnd(path)) {
    scanner.foundCount = 0;
    search(scanner, row, path + KEY_BYTES, keyEnd(path), true);
    if (scanner.foundCount > 1) return fail(scanner, JSON_REPEATED_FIELD, path);
    if (scanner.foundCount === 0) store<u8>(out++, TAG_NULL);
    else {
      copyJsonValue(scanner, scanner.found, out);
      out = scanner.written;
      setWord(scanner.pathsSeen, number, 1);
    }
    store<usize>(ends + usize(number) * WORD, out);
  }
  return out;
}

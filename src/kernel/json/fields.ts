// The hash table that finds a field's column by its name.

import { setWord, wordAt } from "../common/bytes";
import { hashKey, sameKey } from "../common/keys";
import { FIELD_SLOTS } from "../json-layout";
import { JsonScanner } from "./scanner";

function nameOf(scanner: JsonScanner, column: i32): usize {
  return scanner.names + wordAt(scanner.nameOffsets, column);
}

/** The slot that holds a name, or else the empty one where it belongs. */
function slotOf(scanner: JsonScanner, name: usize): i32 {
  let slot = i32(hashKey(name, scanner.seed)) & (FIELD_SLOTS - 1);
  while (true) {
    const entry = i32(wordAt(scanner.slots, slot));
    if (!entry || sameKey(name, nameOf(scanner, entry - 1))) return slot;
    slot = (slot + 1) & (FIELD_SLOTS - 1);
  }
}

/** Returns -1 for an unknown name. */
export function columnOf(scanner: JsonScanner, name: usize): i32 {
  return i32(wordAt(scanner.slots, slotOf(scanner, name))) - 1;
}

/** Adds the field whose name is at this distance from `scanner.names`. */
export function addJsonField(scanner: JsonScanner, nameOffset: usize): void {
  setWord(scanner.nameOffsets, scanner.fields++, nameOffset);
  setWord(scanner.slots, slotOf(scanner, scanner.names + nameOffset), scanner.fields);
}

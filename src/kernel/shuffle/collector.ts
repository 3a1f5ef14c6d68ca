// A collector groups a map task's records by key. It has three buffers:
//
//   keys    | partition | bytes that its values take in a run | key |    for each distinct key and partition
//   values  | offset of its entry in keys | size | bytes |               for each record, in order
//   slots   a hash table of offsets in keys, plus 1
//
// While all values are the same, as when counting, only the first is written. The others just reserve their room.

import { WORD, wordAt } from "../common/bytes";
import { STAGED_KEY, STAGED_PARTITION, STAGED_VALUE_SIZE } from "../layout";

// An entry in keys starts as a copy of its first record's head.
export const PARTITION = STAGED_PARTITION;
export const VALUE_BYTES = STAGED_VALUE_SIZE;
export const KEY_OFFSET = usize(STAGED_KEY) * WORD;
export const VALUE_HEAD: usize = 2 * WORD;
const USUAL_ENTRY_BYTES: usize = 32;

// A size in a run takes 7 bits a byte, lowest first, with the top bit set on all bytes but the last.
const MORE: usize = 0x80;

export function sizeLength(size: usize): usize {
  return size < MORE ? 1 : usize(38 - clz(u32(size))) / 7;
}

export function putSize(at: usize, size: usize): usize {
  for (; size >= MORE; size >>= 7) store<u8>(at++, u8(size | MORE));
  store<u8>(at, u8(size));
  return at + 1;
}

/** Loads both ends of a usual entry, which may lie in two lines of the cache. */
export function fetchEntry(entry: usize): usize {
  return wordAt(entry, 0) ^ wordAt(entry + USUAL_ENTRY_BYTES, 0);
}

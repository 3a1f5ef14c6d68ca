// The structures in which a map task's records are grouped by key.
import { WORD } from "../common/bytes";
import { keyEnd } from "../common/keys";

/** The state of a sort buffer. TypeScript allocates its three buffers, and makes room in them before each batch. */
@unmanaged
export class Collector {
  /** A KeyEntry for each distinct key and partition, end to end. */
  keys: usize;
  keysUsed: usize;
  keyCount: usize;
  /** A ValueEntry for each record, end to end and in the order of the records. */
  values: usize;
  valuesUsed: usize;
  /** While all values are the same, as when counting, only the first is written. The others just reserve their room. */
  valuesDiffer: boolean;
  /** A hash table of offsets in `keys`, plus 1. */
  slots: usize;
  slotCount: usize;
  seed: u32;
}

/**
 * A key, whose bytes follow this head. TypeScript stages each record as a KeyEntry followed by the value's bytes, so
 * that a new key's entry is a copy of the start of its first record.
 */
@unmanaged
export class KeyEntry {
  partition: i32;
  /** The bytes that the key's values take in a run. In a staged record, the size of its one value. */
  valueBytes: usize;
  keySize: usize;
}

/** A value, whose bytes follow this head. */
@unmanaged
export class ValueEntry {
  /** The offset of its KeyEntry in the collector's keys. */
  keyEntry: usize;
  size: usize;
}

/** From the address of a KeyEntry to that of its key. */
export const KEY_OFFSET = offsetof<KeyEntry>("keySize");
export const VALUE_HEAD = offsetof<ValueEntry>();
const TYPICAL_ENTRY_BYTES = 8 * WORD;

export function entryAt(address: usize): KeyEntry {
  return changetype<KeyEntry>(address);
}

export function entryEnd(entry: usize): usize {
  return keyEnd(entry + KEY_OFFSET);
}

export function valueAt(address: usize): ValueEntry {
  return changetype<ValueEntry>(address);
}

/** Loads both ends of a typical entry, which may lie in two cache lines. */
export function prefetchEntry(entry: usize): usize {
  return load<usize>(entry) ^ load<usize>(entry + TYPICAL_ENTRY_BYTES);
}

// A size in a run is a varint: 7 bits a byte, lowest first, with the top bit set on all bytes but the last.
const MORE: usize = 0x80;

/** The bytes that `size` bytes take in a run, together with their size. */
export function sizeInRun(size: usize): usize {
  return size + (size < MORE ? 1 : usize(38 - clz(u32(size))) / 7);
}

export function writeVarint(at: usize, size: usize): usize {
  for (; size >= MORE; size >>= 7) store<u8>(at++, u8(size | MORE));
  store<u8>(at, u8(size));
  return at + 1;
}

// Finds a column's distinct texts, and gives each row the number of its text.
import { copyWide, setWord, WORD, wordAt } from "../common/bytes";
import { hashKey, keySize, sameKey } from "../common/keys";
import { KEY_BYTES } from "../layout";
import { DICTIONARY_SLOT_BYTES, FINGERPRINT_BYTES } from "../parquet-write-layout";

/** A text up to this long fits in its fingerprint, whose lowest byte is then its size, and otherwise LONG_TEXT. */
const SHORT_TEXT: usize = 7;
const LONG_TEXT: u64 = 0xff;

@unmanaged
export class Dictionary {
  /**
   * 2 to the power of `slotBits` zeroed slots, which is more than `mostTexts`. A slot holds a text's id plus 1. Slots
   * are small and apart from the rest, so that they stay in the processor's cache.
   */
  slots: usize;
  slotBits: i32;
  /** For each id, its fingerprint: a short text, or the hash of a longer one. */
  fingerprints: usize;
  /** For each id, the address of its text. */
  texts: usize;
  /** An odd random number. */
  seed: u64;
  /** Where the next distinct text goes, and how many there are. */
  end: usize;
  count: u32;
  mostTexts: u32;
}

/**
 * Writes a word at `ids` for each of `count` texts from `at` on. Returns the address of the next text, or 0 if the
 * dictionary is full.
 */
export function buildDictionary(dictionary: Dictionary, at: usize, count: i32, ids: usize): usize {
  const slots = dictionary.slots;
  const fingerprints = dictionary.fingerprints;
  const seed = dictionary.seed;
  const shift = u64(64 - dictionary.slotBits);
  for (const end = ids + usize(count) * WORD; ids < end; ids += WORD) {
    const size = keySize(at);
    const isShort = size <= SHORT_TEXT;
    const fingerprint = isShort
      ? (load<u64>(at, KEY_BYTES - 1) << u64(8 * (SHORT_TEXT - size))) | u64(size)
      : (u64(hashKey(at, u32(seed))) << 8) | LONG_TEXT;
    const mixed = fingerprint * seed;
    let id: i32;
    for (let place = ((mixed ^ (mixed >> 32)) * seed) >> shift; ; place = ((place + 1) << shift) >> shift) {
      const slot = slots + usize(place) * DICTIONARY_SLOT_BYTES;
      id = i32(load<u16>(slot)) - 1;
      if (id < 0) {
        if (dictionary.count === dictionary.mostTexts) return 0;
        id = dictionary.count++;
        store<u16>(slot, id + 1);
        store<u64>(fingerprints + usize(id) * FINGERPRINT_BYTES, fingerprint);
        setWord(dictionary.texts, id, dictionary.end);
        dictionary.end = copyWide(dictionary.end, at, KEY_BYTES + size);
        break;
      }
      if (load<u64>(fingerprints + usize(id) * FINGERPRINT_BYTES) !== fingerprint) continue;
      if (isShort) break;
      if (sameKey(wordAt(dictionary.texts, id), at)) break;
    }
    store<u32>(ids, id);
    at += KEY_BYTES + size;
  }
  return at;
}

// Finds a column's distinct texts, and gives each row the number of its text.
import { copyWide, WORD } from "../common/bytes";
import { hashKey, keySize, sameKey } from "../common/keys";
import { KEY_BYTES } from "../layout";
import { DICTIONARY_SLOT_BYTES } from "../parquet-write-layout";

/** A text up to this long fits in its fingerprint, below its size. */
const SHORT_TEXT: usize = 7;
const SIZE_SHIFT: u64 = 56;

@unmanaged
class DictionarySlot {
  /** A short text and its size plus 1, or the inverted hash of a longer text. It is 0 in a free slot. */
  fingerprint: u64;
  id: u32;
  text: usize;
}

@unmanaged
export class Dictionary {
  /** 2 to the power of `slotBits` zeroed slots, which is more than `mostTexts`. */
  slots: usize;
  slotBits: i32;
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
  const seed = dictionary.seed;
  const shift = u64(64 - dictionary.slotBits);
  const mask = (usize(1) << usize(dictionary.slotBits)) - 1;
  for (const end = ids + usize(count) * WORD; ids < end; ids += WORD) {
    const size = keySize(at);
    const isShort = size <= SHORT_TEXT;
    const fingerprint = isShort
      ? (load<u64>(at, KEY_BYTES) & ((u64(1) << (u64(size) << 3)) - 1)) | (u64(size + 1) << SIZE_SHIFT)
      : ~u64(hashKey(at, u32(seed)));
    let slot: DictionarySlot;
    const mixed = fingerprint * seed;
    for (let place = usize(((mixed ^ (mixed >> 32)) * seed) >> shift); ; place = (place + 1) & mask) {
      slot = changetype<DictionarySlot>(slots + place * DICTIONARY_SLOT_BYTES);
      if (slot.fingerprint === fingerprint && (isShort || sameKey(slot.text, at))) break;
      if (slot.fingerprint !== 0) continue;
      if (dictionary.count === dictionary.mostTexts) return 0;
      slot.fingerprint = fingerprint;
      slot.id = dictionary.count++;
      slot.text = dictionary.end;
      dictionary.end = copyWide(dictionary.end, at, KEY_BYTES + size);
      break;
    }
    store<u32>(ids, slot.id);
    at += KEY_BYTES + size;
  }
  return at;
}

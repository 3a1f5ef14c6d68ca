import { Dictionary } from "#kernel-binary";
import { type Kernel, Region, randomSeed } from "../../../kernel/kernel.ts";
import { DICTIONARY_SLOT_BYTES, FINGERPRINT_BYTES } from "../../../kernel/parquet-write-layout.ts";
import type { Values } from "./text-converter.ts";

/** As many as a slot can number. */
const MOST_TEXTS = 2 ** (8 * DICTIONARY_SLOT_BYTES) - 1;
/** Each collision is a mispredicted branch, so most slots stay free. */
const SLOTS_PER_TEXT = 8;
/** In fewer texts than this, a dictionary saves less than its page's header costs. */
const LEAST_TEXTS = 16;
/** A column is given up early if its first texts, this part of all, show too few repeats. */
const TRIAL_PART = 1 / 8;
const LEAST_TRIAL = 256;
/** If texts are drawn at random from as many as there are rows, this part of a trial repeats. */
const LEAST_REPEATS = TRIAL_PART / 2;
const ID_BYTES = 4;
const ADDRESS_BYTES = 4;

export interface DictionaryEncoded {
  distinct: Values;
  /** The address of a word for each text. */
  ids: number;
}

/** Finds the distinct texts of columns, where that makes them smaller. */
export class DictionaryBuilder {
  private readonly kernel: Kernel;
  private readonly dictionary: Dictionary;
  private readonly slots: Region;
  private readonly distinct: Region;
  private readonly ids: Region;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.dictionary = kernel.create(Dictionary, {
      seed: (BigInt(randomSeed()) << 33n) | (BigInt(randomSeed()) << 1n) | 1n,
      fingerprints: kernel.allocate(MOST_TEXTS * FINGERPRINT_BYTES),
      texts: kernel.allocate(MOST_TEXTS * ADDRESS_BYTES),
    });
    [this.slots, this.distinct, this.ids] = [0, 0, 0].map((size) => new Region(kernel, size));
  }

  /** Returns undefined unless at most `distinctPart` of the texts are distinct. The result lasts until the next call. */
  encode(texts: Values, distinctPart: number): DictionaryEncoded | undefined {
    const { start, end, count } = texts;
    if (count < LEAST_TEXTS) return undefined;
    const { dictionary, distinct, ids } = this;
    distinct.ensure(end - start);
    ids.ensure(count * ID_BYTES);
    const mostTexts = Math.min(MOST_TEXTS, Math.floor(count * distinctPart));
    const tried = Math.min(count, Math.max(LEAST_TRIAL, Math.floor(count * TRIAL_PART)));
    // A table that is sized for the trial is enough for most columns, and stays in the processor's cache.
    const fewTexts = Math.min(mostTexts, 2 ** Math.ceil(Math.log2(tried)));
    this.clear(fewTexts);
    const next = this.add(start, 0, tried);
    if (!next || tried - dictionary.count < tried * LEAST_REPEATS) return undefined;
    if (!this.add(next, tried, count)) {
      if (fewTexts === mostTexts) return undefined;
      this.clear(mostTexts);
      if (!this.add(start, 0, count)) return undefined;
    }
    return { distinct: { start: distinct.address, end: dictionary.end, count: dictionary.count }, ids: ids.address };
  }

  private clear(mostTexts: number): void {
    const { slots } = this;
    const slotBits = Math.ceil(Math.log2(SLOTS_PER_TEXT * mostTexts));
    const slotBytes = 2 ** slotBits * DICTIONARY_SLOT_BYTES;
    slots.ensure(slotBytes);
    this.kernel.bytes.fill(0, slots.address, slots.address + slotBytes);
    Object.assign(this.dictionary, { slots: slots.address, slotBits, end: this.distinct.address, count: 0, mostTexts });
  }

  /** Adds the texts with these numbers, of which the first is at `text`. Returns as `buildDictionary` does. */
  private add(text: number, first: number, end: number): number {
    return this.kernel.loops.buildDictionary(
      this.dictionary.address,
      text,
      end - first,
      this.ids.address + first * ID_BYTES,
    );
  }
}

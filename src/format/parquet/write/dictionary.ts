import { Dictionary } from "#kernel-binary";
import { type Kernel, Region, randomSeed } from "../../../kernel/kernel.ts";
import { DICTIONARY_SLOT_BYTES } from "../../../kernel/parquet-write-layout.ts";
import type { Values } from "./text-converter.ts";

const MOST_TEXTS = 2 ** 16;
/** In fewer texts than this, a dictionary saves less than its page's header costs. */
const LEAST_TEXTS = 16;
/** A column is given up early if its first texts, this part of all, show too few repeats. */
const TRIAL_PART = 1 / 8;
const LEAST_TRIAL = 256;
/** If texts are drawn at random from as many as there are rows, this part of a trial repeats. */
const LEAST_REPEATS = TRIAL_PART / 2;
const ID_BYTES = 4;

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
    });
    [this.slots, this.distinct, this.ids] = [0, 0, 0].map((size) => new Region(kernel, size));
  }

  /** Returns undefined unless at most `distinctPart` of the texts are distinct. The result lasts until the next call. */
  encode({ start, end, count }: Values, distinctPart: number): DictionaryEncoded | undefined {
    if (count < LEAST_TEXTS) return undefined;
    const { kernel, dictionary, slots, distinct, ids } = this;
    const mostTexts = Math.min(MOST_TEXTS, Math.floor(count * distinctPart));
    const slotBits = Math.ceil(Math.log2(2 * mostTexts));
    const slotBytes = 2 ** slotBits * DICTIONARY_SLOT_BYTES;
    slots.ensure(slotBytes);
    distinct.ensure(end - start);
    ids.ensure(count * ID_BYTES);
    kernel.bytes.fill(0, slots.address, slots.address + slotBytes);
    Object.assign(dictionary, { slots: slots.address, slotBits, end: distinct.address, count: 0, mostTexts });

    const tried = Math.min(count, Math.max(LEAST_TRIAL, Math.floor(count * TRIAL_PART)));
    const next = kernel.loops.buildDictionary(dictionary.address, start, tried, ids.address);
    if (!next || tried - dictionary.count < tried * LEAST_REPEATS) return undefined;
    if (!kernel.loops.buildDictionary(dictionary.address, next, count - tried, ids.address + tried * ID_BYTES))
      return undefined;
    return { distinct: { start: distinct.address, end: dictionary.end, count: dictionary.count }, ids: ids.address };
  }
}

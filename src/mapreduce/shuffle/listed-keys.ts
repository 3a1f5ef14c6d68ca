import { Item, KeyEntry } from "#kernel-binary";
import type { Kernel } from "../../kernel/kernel.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";
import { DataInput } from "../../writable/data-input.ts";
import type { Writable } from "../../writable/writable.ts";
import type { Codec } from "./codec.ts";

const ITEM_WORDS = Item.BYTES / 4;
const KEY_WORD = Item.OFFSETS.key / 4;
/** From a collected key back to its partition, in bytes. */
const TO_PARTITION = KeyEntry.OFFSETS.partition - KeyEntry.OFFSETS.keySize;
/** Loading the sizes of a block of keys at once lets the processor wait for all of them together. */
const BLOCK_KEYS = 64;
const UNKNOWN = -1;

/** A collector's distinct keys, by their places in its list of items. Valid until the kernel next allocates. */
export class ListedKeys {
  private readonly input: DataInput;
  private readonly items: Int32Array;
  private readonly sizes: Int32Array;
  readonly count: number;
  private readonly codec: Codec<Writable>;

  constructor(kernel: Kernel, items: number, count: number, codec: Codec<Writable>) {
    this.count = count;
    this.codec = codec;
    this.input = new DataInput(kernel.bytes);
    this.items = kernel.words.subarray(items / 4, items / 4 + count * ITEM_WORDS);
    this.sizes = new Int32Array(count).fill(UNKNOWN);
  }

  /** Returns a new object on every call. */
  read(place: number): Writable {
    if (this.sizes[place] === UNKNOWN) this.loadSizes(place);
    const start = this.addressOf(place) + KEY_BYTES;
    return this.codec.read(this.input.select(start, start + this.sizes[place]));
  }

  assignPartitions(partitionOf: (key: Writable) => number): void {
    for (let place = 0; place < this.count; place++)
      this.input.view.setInt32(this.addressOf(place) + TO_PARTITION, partitionOf(this.read(place)), true);
  }

  /** Puts the keys in the order of `places`. No key can be read afterwards. */
  reorder(places: number[]): void {
    const addresses = this.sizes;
    for (let place = 0; place < this.count; place++) addresses[place] = this.addressOf(places[place]);
    for (let place = 0; place < this.count; place++) this.items[place * ITEM_WORDS + KEY_WORD] = addresses[place];
  }

  private addressOf(place: number): number {
    return this.items[place * ITEM_WORDS + KEY_WORD];
  }

  private loadSizes(first: number): void {
    const end = Math.min(this.count, first + BLOCK_KEYS);
    for (let place = first; place < end; place++)
      this.sizes[place] = this.input.view.getInt32(this.addressOf(place), true);
  }
}

import type { Kernel } from "../../kernel/kernel.ts";
import { ITEM_BYTES, ITEM_KEY, KEY_BYTES, STAGED_KEY, STAGED_PARTITION } from "../../kernel/layout.ts";
import { DataInput } from "../../writable/data-input.ts";
import type { Writable } from "../../writable/writable.ts";
import type { Codec } from "./codec.ts";

const ITEM_WORDS = ITEM_BYTES / 4;
/** From a collected key back to its partition, in bytes. */
const TO_PARTITION = 4 * (STAGED_PARTITION - STAGED_KEY);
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

  /** A new object on every call. */
  read(place: number): Writable {
    if (this.sizes[place] === UNKNOWN) this.loadSizes(place);
    const start = this.addressOf(place) + KEY_BYTES;
    return this.codec.read(this.input.select(start, start + this.sizes[place]));
  }

  setPartition(place: number, partition: number): void {
    this.input.view.setInt32(this.addressOf(place) + TO_PARTITION, partition, true);
  }

  /** Lists the keys anew, as those that are now at `places`. None can be read afterwards. */
  reorder(places: number[]): void {
    const addresses = this.sizes;
    for (let place = 0; place < this.count; place++) addresses[place] = this.addressOf(places[place]);
    for (let place = 0; place < this.count; place++) this.items[place * ITEM_WORDS + ITEM_KEY] = addresses[place];
  }

  private addressOf(place: number): number {
    return this.items[place * ITEM_WORDS + ITEM_KEY];
  }

  private loadSizes(first: number): void {
    const end = Math.min(this.count, first + BLOCK_KEYS);
    for (let place = first; place < end; place++)
      this.sizes[place] = this.input.view.getInt32(this.addressOf(place), true);
  }
}

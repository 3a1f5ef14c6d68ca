import { Item, KeyEntry } from "#kernel-binary";
import type { Kernel } from "../../kernel/kernel.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";
import { DataInput } from "../../writable/data-input.ts";
import type { Writable } from "../../writable/writable.ts";
import type { Codec } from "./codec.ts";

const ITEM_WORDS = Item.BYTES / 4;
const KEY_WORD = Item.OFFSETS.key / 4;
/** The offset in bytes from a collected key to its partition number. */
const TO_PARTITION = KeyEntry.OFFSETS.partition - KeyEntry.OFFSETS.keySize;
/** Key sizes are loaded this many at a time, so that their cache misses overlap. */
const BLOCK_KEYS = 64;
const UNKNOWN = -1;

/** A collector's distinct keys, by their indexes in its list of items. Valid until the kernel next allocates. */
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
  read(index: number): Writable {
    if (this.sizes[index] === UNKNOWN) this.loadSizes(index);
    const start = this.addressOf(index) + KEY_BYTES;
    return this.codec.read(this.input.select(start, start + this.sizes[index]));
  }

  assignPartitions(partitionOf: (key: Writable) => number): void {
    for (let index = 0; index < this.count; index++)
      this.input.view.setInt32(this.addressOf(index) + TO_PARTITION, partitionOf(this.read(index)), true);
  }

  /** Puts the keys in the order of `indexes`. No key can be read afterwards. */
  reorder(indexes: number[]): void {
    const addresses = this.sizes;
    for (let index = 0; index < this.count; index++) addresses[index] = this.addressOf(indexes[index]);
    for (let index = 0; index < this.count; index++) this.items[index * ITEM_WORDS + KEY_WORD] = addresses[index];
  }

  private addressOf(index: number): number {
    return this.items[index * ITEM_WORDS + KEY_WORD];
  }

  private loadSizes(first: number): void {
    const end = Math.min(this.count, first + BLOCK_KEYS);
    for (let index = first; index < end; index++)
      this.sizes[index] = this.input.view.getInt32(this.addressOf(index), true);
  }
}

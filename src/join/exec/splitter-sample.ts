import { Item } from "#kernel-binary";
import type { Kernel } from "../../kernel/kernel.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";
import { keyOffsetOf, type RecordBuffer, recordSizeAt } from "./record-buffer.ts";

const KEY_OFFSET = keyOffsetOf([]);
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Sort items in kernel memory, whose keys are distinct and in order. */
export interface Splitters {
  items: number;
  count: number;
}

export interface SampleSpacing {
  /** The usual number of bytes of records from one sampled key to the next. */
  distance: number;
  /** After a long key, the distance is this many times its size. That bounds the sample without ending it early. */
  bytesPerKeyByte?: number;
  /** Longer keys are cut to this size. */
  longestKey?: number;
}

/** Keys sampled from records. They stay in kernel memory, as records without pieces, since each may take megabytes. */
export class SplitterSample {
  private count = 0;
  /** The bytes of records to pass before the next key is taken. */
  private gap = 0;
  private readonly kernel: Kernel;
  private readonly keys: RecordBuffer;
  private readonly spacing: SampleSpacing;

  /** Empties `keys`, and keeps the sample there. */
  constructor(kernel: Kernel, keys: RecordBuffer, spacing: SampleSpacing) {
    this.kernel = kernel;
    this.keys = keys;
    this.spacing = spacing;
    keys.used = 0;
  }

  take(start: number, end: number, keyOffset: number): void {
    for (let record = start; record < end; record += recordSizeAt(this.kernel, record)) {
      if (this.gap <= 0) this.add(record + keyOffset);
      this.gap -= recordSizeAt(this.kernel, record);
    }
  }

  /** Up to `wanted` keys that cut the sample into equal parts. They are valid until the buffer is used again. */
  splitters(wanted: number): Splitters {
    const { kernel, keys, count } = this;
    const items = keys.indexFor((2 * count + wanted) * Item.BYTES);
    const chosen = kernel.loops.listRecords(keys.address, keys.end, KEY_OFFSET, items);
    kernel.loops.sortItems(items, count, chosen);
    const splitters = { items: chosen, count: 0 };
    let previous: Buffer | undefined;
    for (let cut = 1; cut <= wanted && count > 0; cut++) {
      const item = new Item(kernel, items + Math.floor((cut * count) / (wanted + 1)) * Item.BYTES);
      const key = this.bytesOf(item.key);
      if (!previous?.equals(key)) new Item(kernel, chosen + splitters.count++ * Item.BYTES).key = item.key;
      previous = key;
    }
    return splitters;
  }

  /** The same keys as Latin-1 strings, which can be sent to other threads. */
  splitterTexts(wanted: number): string[] {
    const { items, count } = this.splitters(wanted);
    const keyAt = (at: number): number => new Item(this.kernel, items + at * Item.BYTES).key;
    return Array.from({ length: count }, (_, at) => this.bytesOf(keyAt(at)).toString("latin1"));
  }

  private bytesOf(key: number): Buffer {
    return this.kernel.view(key + KEY_BYTES, this.kernel.bytes.readInt32LE(key));
  }

  private add(key: number): void {
    const { kernel, keys } = this;
    const { distance, bytesPerKeyByte = 0, longestKey = Number.POSITIVE_INFINITY } = this.spacing;
    const keySize = Math.min(kernel.bytes.readInt32LE(key), longestKey);
    const size = KEY_OFFSET + KEY_BYTES + keySize;
    keys.reserve(size);
    kernel.bytes.writeInt32LE(size, keys.end);
    kernel.bytes.writeInt32LE(keySize, keys.end + KEY_OFFSET);
    kernel.bytes.copyWithin(keys.end + KEY_OFFSET + KEY_BYTES, key + KEY_BYTES, key + KEY_BYTES + keySize);
    keys.used += size;
    // Irregular gaps keep the few samples of two sorted sides from falling on the same keys.
    const stretch = 0.5 + ((++this.count * GOLDEN_RATIO) % 1);
    this.gap = Math.max(distance, keySize * bytesPerKeyByte) * stretch;
  }
}

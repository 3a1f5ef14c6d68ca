import type { Kernel } from "../../kernel/kernel.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";
import { recordSizeAt } from "./record-buffer.ts";

/** Keys sampled from records at even intervals. They are stored as Latin-1 strings, which sort as the bytes do. */
export class KeySample {
  private readonly keys: string[] = [];
  /** The bytes of records to pass before the next key is taken. */
  private gap = 0;
  private readonly kernel: Kernel;
  private room: number;

  /** Once the keys take `room` bytes, no more are added. */
  constructor(kernel: Kernel, room: number) {
    this.kernel = kernel;
    this.room = room;
  }

  take(start: number, end: number, keyOffset: number, distance: number): void {
    const { bytes } = this.kernel;
    for (let record = start; record < end && this.room > 0; record += recordSizeAt(this.kernel, record)) {
      if (this.gap <= 0) {
        const key = record + keyOffset + KEY_BYTES;
        const size = bytes.readInt32LE(record + keyOffset);
        this.keys.push(bytes.toString("latin1", key, key + size));
        this.room -= size;
        this.gap = distance;
      }
      this.gap -= recordSizeAt(this.kernel, record);
    }
  }

  /** Up to `count` distinct keys that cut the sample into equal parts. */
  splitters(count: number): string[] {
    const keys = this.keys.toSorted();
    const cuts = Array.from(
      { length: keys.length && count },
      (_, cut) => keys[Math.floor(((cut + 1) * keys.length) / (count + 1))],
    );
    return [...new Set(cuts)];
  }
}

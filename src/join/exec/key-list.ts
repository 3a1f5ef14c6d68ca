import * as J from "../../kernel/join-layout.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";

/** `key` is its bytes as Latin-1. The counts are the rows of the probing side, and of the table's. */
export type KeyNote = [rank: number, key: string, probes: number, partners: number];

/** A shortlist of keys that the kernel fills. */
export class KeyList {
  readonly address: number;
  private readonly kernel: Kernel;
  private readonly capacity: number;

  constructor(kernel: Kernel, capacity: number) {
    this.kernel = kernel;
    this.capacity = capacity;
    this.address = kernel.allocate(4 * J.LIST_HEAP + capacity * (4 + J.NOTE_BYTES));
    this.set(J.LIST_CAPACITY, capacity);
    this.take();
  }

  /** The ranks of sampled keys then follow from `seed`, and not from what the thread did before. */
  restart(seed: number): void {
    const mixed = Math.imul(seed + 1, 0x85ebca6b);
    this.set(J.LIST_CLOCK, Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35));
  }

  /** Empties the list. The notes are in no order. */
  take(): KeyNote[] {
    const { words, bytes } = this.kernel;
    const notes: KeyNote[] = [];
    const first = this.address / 4 + J.LIST_HEAP + this.capacity;
    const end = first + (words[this.address / 4 + J.LIST_COUNT] * J.NOTE_BYTES) / 4;
    for (let note = first; note < end; note += J.NOTE_BYTES / 4) {
      const start = 4 * (note + J.NOTE_KEY) + KEY_BYTES;
      const key = bytes.toString("latin1", start, start + words[note + J.NOTE_KEY]);
      notes.push([words[note + J.NOTE_RANK] >>> 0, key, words[note + J.NOTE_PROBES], words[note + J.NOTE_PARTNERS]]);
    }
    this.set(J.LIST_COUNT, 0);
    this.set(J.LIST_WORST, -1);
    return notes;
  }

  private set(word: number, value: number): void {
    this.kernel.words[this.address / 4 + word] = value;
  }
}

import { DataOutput } from "../../writable/data-output.ts";

const INITIAL_KEYS = 1024;
const FNV_PRIME = 0x01000193;
const EMPTY = 0;

export function doubled(array: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * array.length);
  larger.set(array);
  return larger;
}

/** Numbers the distinct keys of a map task, in the order they are first seen. */
export class KeyTable {
  /** The keys, end to end. Key `id` lies from `starts[id]` to `starts[id + 1]`. */
  readonly text = new DataOutput(INITIAL_KEYS);
  starts = new Int32Array(INITIAL_KEYS);
  partitions = new Int32Array(INITIAL_KEYS);
  count = 0;
  /** Open addressing, at most half full. A slot is two words: a key's hash, and its id plus 1 or EMPTY. */
  private slots = new Int32Array(4 * INITIAL_KEYS);
  /** Random, so that no input collides on purpose. Ids do not depend on it. */
  private readonly seed = (Math.random() * 2 ** 32) | 0;

  /** The id of the key just written at the end of `text`. A key sent to two partitions has two ids. */
  add(partition: number): number {
    const { slots, starts, text } = this;
    const { bytes, length: end } = text;
    const start = starts[this.count];
    let hash = this.seed ^ partition;
    for (let i = start; i < end; i++) hash = Math.imul(hash ^ (hash >>> 15) ^ bytes[i], FNV_PRIME);
    hash = Math.imul(hash ^ (hash >>> 16), 0x45d9f3b);
    hash ^= hash >>> 16;

    const mask = slots.length - 2;
    let slot = hash & mask;
    for (; slots[slot + 1] !== EMPTY; slot = (slot + 2) & mask) {
      const id = slots[slot + 1] - 1;
      if (slots[slot] !== hash || this.partitions[id] !== partition) continue;
      const known = starts[id];
      if (starts[id + 1] - known !== end - start) continue;
      let i = 0;
      while (start + i < end && bytes[known + i] === bytes[start + i]) i++;
      if (start + i < end) continue;
      text.length = start;
      return id;
    }
    const id = this.count++;
    slots[slot] = hash;
    slots[slot + 1] = id + 1;
    starts[id + 1] = end;
    this.partitions[id] = partition;
    if (this.count + 1 === starts.length) this.grow();
    return id;
  }

  /** Forgets what was written since the last `add`. */
  dropUnfinished(): void {
    this.text.length = this.starts[this.count];
  }

  clear(): void {
    if (this.count > 0) this.slots.fill(EMPTY);
    this.count = 0;
    this.text.length = 0;
  }

  private grow(): void {
    this.starts = doubled(this.starts);
    this.partitions = doubled(this.partitions);
    const old = this.slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === EMPTY) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1] !== EMPTY) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}

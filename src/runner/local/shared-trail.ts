import type { LastSeen, Trail } from "../../job/program.ts";

const OFFSET = 0;
const KEY_SIZE = 1;
const KEY_AT = 16;
const LONGEST_KEY = 1024;

/** A trail in shared memory: the offset and the key's size as 64-bit floats, -1 for none, then the key. */
export class SharedTrail implements Trail {
  private readonly numbers: Float64Array;
  private readonly key: Uint8Array;

  constructor(readonly memory = new SharedArrayBuffer(KEY_AT + LONGEST_KEY)) {
    this.numbers = new Float64Array(memory, 0, 2);
    this.key = new Uint8Array(memory, KEY_AT);
  }

  clear(): void {
    this.numbers.fill(-1);
  }

  setOffset(offset: number): void {
    this.numbers[OFFSET] = offset;
  }

  setKey(bytes: Uint8Array, start: number, end: number): void {
    const size = Math.min(end - start, LONGEST_KEY);
    for (let i = 0; i < size; i++) this.key[i] = bytes[start + i];
    this.numbers[KEY_SIZE] = size;
  }

  read(): LastSeen {
    const [offset, keySize] = this.numbers;
    return { offset: offset < 0 ? undefined : offset, key: keySize < 0 ? undefined : this.key.slice(0, keySize) };
  }
}

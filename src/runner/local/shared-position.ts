import type { LastPosition, LastSeen } from "../../engine/program.ts";

const OFFSET = 0;
const KEY_SIZE = 1;
const KEY_AT = 16;
const LONGEST_KEY = 1024;

/** A `LastPosition` in shared memory: the offset and the key's size as 64-bit floats (-1 for none), then the key. */
export class SharedPosition implements LastPosition {
  private readonly numbers: Float64Array;
  private readonly key: DataView;
  readonly memory: SharedArrayBuffer;

  constructor(memory = new SharedArrayBuffer(KEY_AT + LONGEST_KEY)) {
    this.memory = memory;
    this.numbers = new Float64Array(memory, 0, 2);
    this.key = new DataView(memory, KEY_AT);
  }

  clear(): void {
    this.numbers.fill(-1);
  }

  setOffset(offset: number): void {
    this.numbers[OFFSET] = offset;
  }

  setKey(bytes: DataView, size: number): void {
    const kept = Math.min(size, LONGEST_KEY);
    for (let at = 0; at < kept; at += 4) this.key.setInt32(at, bytes.getInt32(at));
    this.numbers[KEY_SIZE] = kept;
  }

  read(): LastSeen {
    const [offset, keySize] = this.numbers;
    return {
      offset: offset < 0 ? undefined : offset,
      key: keySize < 0 ? undefined : new Uint8Array(this.memory, KEY_AT, keySize),
    };
  }
}

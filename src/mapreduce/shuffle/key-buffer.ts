import { DataInput } from "../../writable/data-input.ts";
import type { Writable } from "../../writable/writable.ts";
import { type Codec, SIGN_BIT } from "./codec.ts";

/** Keys are read in whole words, which may reach this far past their end. */
export const SPARE_BYTES = 16;

/** An input for up to `size` bytes of a run. */
export function inputWithRoom(size: number): DataInput {
  return new DataInput(Buffer.allocUnsafeSlow(size + SPARE_BYTES));
}

/** A copy of a key's bytes. It is padded with zeros to whole words, so that it is copied and compared by words. */
export class KeyBuffer {
  size = 0;
  /** The key itself, where a comparator needs it. */
  object: Writable | undefined = undefined;
  /** The first two words, which decide most comparisons. Their top bits are flipped, so that they sort as signed. */
  private first = 0;
  private second = 0;
  private input = inputWithRoom(64);

  get view(): DataView {
    return this.input.view;
  }

  /** Copies what `from` has selected. Its bytes must go on for a word past that. */
  set(from: DataInput): void {
    const { view: source, position: start } = from;
    const size = from.end - start;
    if (size + SPARE_BYTES > this.input.bytes.length) this.input = inputWithRoom(2 * size);
    const { view } = this.input;
    for (let at = 0; at < size; at += 4) view.setInt32(at, source.getInt32(start + at));
    view.setInt32(size, 0);
    this.first = view.getInt32(0) ^ SIGN_BIT;
    this.second = (size > 4 ? view.getInt32(4) : 0) ^ SIGN_BIT;
    this.size = size;
    this.object = undefined;
  }

  /** A new object on every call. */
  read(codec: Codec<Writable>): Writable {
    return codec.read(this.input.select(0, this.size));
  }

  /** Compares as unsigned bytes. A key sorts before any longer key that starts with it. */
  compareBytes(other: KeyBuffer): number {
    if (this.first !== other.first) return this.first < other.first ? -1 : 1;
    if (this.second !== other.second) return this.second < other.second ? -1 : 1;
    const mine = this.input.view;
    const theirs = other.input.view;
    const shared = Math.min(this.size, other.size);
    for (let at = 8; at < shared; at += 4) {
      const a = mine.getUint32(at);
      const b = theirs.getUint32(at);
      if (a !== b) return a < b ? -1 : 1;
    }
    return this.size - other.size;
  }
}

import { KB } from "../../errors/sizes.ts";
import { DataInput } from "../../writable/data-input.ts";
import type { Writable } from "../../writable/writable.ts";
import { type Codec, SIGN_BIT } from "./codec.ts";

/** Keys are read in whole words, which may reach this far past their end. */
export const SPARE_BYTES = 16;

/** A merge has hundreds of keys at a time, so it holds no more than this of each. The rest stays in the spill file. */
export const HELD_KEY_BYTES = 16 * KB;

/** Reads a long key's bytes from an offset in it. */
export type KeyReader = (into: Uint8Array, offset: number) => void;

/** Room for the next piece of each of two long keys. It is made when it is first needed. */
let pieces: Buffer[] | undefined;
const PIECE_BYTES = 64 * KB;

/** An input for up to `size` bytes of a run. */
export function inputWithRoom(size: number): DataInput {
  return new DataInput(Buffer.allocUnsafeSlow(size + SPARE_BYTES));
}

/** A copy of a key's bytes. It is padded with zeros to whole words, so that it is copied and compared by words. */
export class KeyBuffer {
  size = 0;
  /** The key itself, where a comparator needs it and the key is not long. */
  object: Writable | undefined = undefined;
  /** Set if the key is longer than HELD_KEY_BYTES. */
  readLong: KeyReader | undefined = undefined;
  /** The first two words, which decide most comparisons. Their top bits are flipped, so that they sort as signed. */
  private first = 0;
  private second = 0;
  private input = inputWithRoom(64);

  /** The key's bytes. A long key is read anew for each call. */
  get view(): DataView {
    return this.whole().view;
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
    this.object = this.readLong = undefined;
  }

  /** Like `set`, when `from` has selected only the first HELD_KEY_BYTES of a key of `size` bytes. */
  setLong(from: DataInput, size: number, read: KeyReader): void {
    this.set(from);
    this.size = size;
    this.readLong = read;
  }

  /** The key for a comparator. It is read only once, unless it is long. */
  toCompare(codec: Codec<Writable>): Writable {
    if (this.object !== undefined) return this.object;
    const object = this.read(codec);
    if (this.readLong === undefined) this.object = object;
    return object;
  }

  /** A new object on every call. */
  read(codec: Codec<Writable>): Writable {
    return codec.read(this.whole().select(0, this.size));
  }

  /** Compares as unsigned bytes. A key sorts before any longer key that starts with it. */
  compareBytes(other: KeyBuffer): number {
    if (this.first !== other.first) return this.first < other.first ? -1 : 1;
    if (this.second !== other.second) return this.second < other.second ? -1 : 1;
    const mine = this.input.view;
    const theirs = other.input.view;
    const shared = Math.min(this.size, other.size, HELD_KEY_BYTES);
    for (let at = 8; at < shared; at += 4) {
      const a = mine.getUint32(at);
      const b = theirs.getUint32(at);
      if (a !== b) return a < b ? -1 : 1;
    }
    return (this.readLong !== undefined && this.compareRest(other)) || this.size - other.size;
  }

  /** Compares the bytes that both keys have and do not hold. */
  private compareRest(other: KeyBuffer): number {
    pieces ??= [Buffer.allocUnsafeSlow(PIECE_BYTES), Buffer.allocUnsafeSlow(PIECE_BYTES)];
    const shared = Math.min(this.size, other.size);
    let order = 0;
    for (let at = HELD_KEY_BYTES; at < shared && order === 0; at += PIECE_BYTES) {
      const [mine, theirs] = pieces.map((piece) => piece.subarray(0, shared - at));
      this.readLong?.(mine, at);
      other.readLong?.(theirs, at);
      order = mine.compare(theirs);
    }
    return order;
  }

  private whole(): DataInput {
    if (this.readLong === undefined) return this.input;
    const input = inputWithRoom(this.size);
    this.readLong(input.bytes.subarray(0, this.size), 0);
    return input;
  }
}

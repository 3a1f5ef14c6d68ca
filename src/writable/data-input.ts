import { VINT_NEGATIVE, VINT_POSITIVE } from "./data-output.ts";
import { decodeText } from "./short-text.ts";
import type { TextSlicer } from "./text-slicer.ts";

/** `readFields` asked for more bytes than `write` wrote. */
export class EndOfData extends RangeError {}

/** The bytes that a Writable is read from. Each method reads what the matching `DataOutput` method wrote. */
export class DataInput {
  /** @internal */
  readonly bytes: Buffer;
  /** @internal */
  readonly view: DataView;
  /** @internal */
  position = 0;
  /** @internal */
  end: number;
  /** @internal Speeds up decoding. Set it only if many texts are read before the bytes change. */
  slicer: TextSlicer | undefined = undefined;

  constructor(bytes: Uint8Array) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.end = bytes.length;
  }

  /** @internal Limits reading to a part of the bytes. */
  select(start: number, end: number): this {
    this.position = start;
    this.end = end;
    return this;
  }

  readBoolean(): boolean {
    return this.readByte() !== 0;
  }

  readByte(): number {
    return (this.bytes[this.take(1)] << 24) >> 24;
  }

  readShort(): number {
    return this.view.getInt16(this.take(2));
  }

  readInt(): number {
    return this.view.getInt32(this.take(4));
  }

  readLong(): number {
    const at = this.take(8);
    return this.view.getInt32(at) * 2 ** 32 + this.view.getUint32(at + 4);
  }

  readFloat(): number {
    return this.view.getFloat32(this.take(4));
  }

  readDouble(): number {
    return this.view.getFloat64(this.take(8));
  }

  readVInt(): number {
    const first = this.readByte();
    if (first >= VINT_POSITIVE) return first;
    const negative = first < VINT_NEGATIVE;
    let value = 0;
    for (let at = this.take((negative ? VINT_NEGATIVE : VINT_POSITIVE) - first); at < this.position; at++) {
      value = value * 256 + this.bytes[at];
    }
    return negative ? -1 - value : value;
  }

  readUTF(): string {
    const start = this.take(this.readVInt());
    return this.decode(start, this.position);
  }

  /** @internal */
  decode(start: number, end: number): string {
    return this.slicer ? this.slicer.slice(start, end) : decodeText(this.bytes, start, end, "utf8");
  }

  /** A copy of the next `count` bytes. */
  readBytes(count: number): Uint8Array {
    const start = this.take(count);
    return new Uint8Array(this.bytes.subarray(start, this.position));
  }

  /** @internal Skips `count` bytes, and returns where they start. */
  take(count: number): number {
    const at = this.position;
    if (count < 0 || at + count > this.end) throw new EndOfData("read past the end of what was written");
    this.position = at + count;
    return at;
  }
}

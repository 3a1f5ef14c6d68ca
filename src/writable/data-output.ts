import { wrongArgument } from "../errors/arguments.ts";
import { encodeText, MAX_BYTES_PER_UNIT } from "./short-text.ts";

// Hadoop's variable-length integer: -112 to 127 take one byte. Any other starts with a byte that gives its sign
// and its size n (-112 - n, or -120 - n if negative), followed by n big-endian bytes, inverted if negative.
export const VINT_POSITIVE = -112;
export const VINT_NEGATIVE = -120;
const LARGEST_ONE_BYTE_VINT = 127;

/** The buffer always has a spare word at its end, so that `writeAll` can copy whole words. */
const WORD = 4;
const TWO_TO_32 = 2 ** 32;

const NO_BYTES = Buffer.alloc(0);
const NO_VIEW = new DataView(NO_BYTES.buffer);

function outOfRange(value: unknown, type: string, remedy = ""): Error {
  if (typeof value !== "number") return wrongArgument("a DataOutput", "a number here", value);
  return new RangeError(`${String(value)} does not fit ${type}${remedy}`);
}

/** The buffer that a Writable is written to. Numbers are big-endian, and one that is out of range is an error. */
export class DataOutput {
  /** @internal */
  bytes: Buffer;
  /** @internal */
  length = 0;
  /** @internal */
  view: DataView;

  constructor(capacity = 256) {
    // Assigning the fields twice stops V8 from treating them as constants and deoptimising when the buffer grows.
    this.bytes = NO_BYTES;
    this.view = NO_VIEW;
    this.grow(0, capacity);
  }

  /** The bytes written so far. */
  getData(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  writeBoolean(value: boolean): void {
    if (typeof value !== "boolean") throw wrongArgument("writeBoolean()", "true or false", value);
    this.writeByte(value ? 1 : 0);
  }

  writeByte(value: number): void {
    if ((value << 24) >> 24 !== value) throw outOfRange(value, "a byte, which is -128 to 127");
    const at = this.claim(1);
    this.bytes[at] = value;
  }

  writeShort(value: number): void {
    if ((value << 16) >> 16 !== value) throw outOfRange(value, "a 16-bit short");
    const at = this.claim(2);
    this.view.setInt16(at, value);
  }

  writeInt(value: number): void {
    if ((value | 0) !== value) throw outOfRange(value, "a 32-bit int", "; use a long or a double");
    const at = this.claim(4);
    this.view.setInt32(at, value);
  }

  /** A whole number within ±(2^53 - 1), as 8 bytes. */
  writeLong(value: number): void {
    if (!Number.isSafeInteger(value)) throw outOfRange(value, "a long, which is whole and within ±(2^53 - 1)");
    const at = this.claim(8);
    this.view.setInt32(at, (value | 0) === value ? value >> 31 : Math.floor(value / TWO_TO_32));
    this.view.setUint32(at + 4, value >>> 0);
  }

  writeFloat(value: number): void {
    if (typeof value !== "number") throw wrongArgument("writeFloat()", "a number", value);
    const at = this.claim(4);
    this.view.setFloat32(at, value);
  }

  writeDouble(value: number): void {
    if (typeof value !== "number") throw wrongArgument("writeDouble()", "a number", value);
    const at = this.claim(8);
    this.view.setFloat64(at, value);
  }

  /** A whole number within ±(2^53 - 1), in as few bytes as it needs. */
  writeVInt(value: number): void {
    if (!Number.isSafeInteger(value)) throw outOfRange(value, "a vint, which is whole and within ±(2^53 - 1)");
    const at = this.claim(1);
    if (value >= VINT_POSITIVE && value <= LARGEST_ONE_BYTE_VINT) this.bytes[at] = value;
    else this.finishLongVInt(at, value);
  }

  /** A string of any length: its size as a vint, then UTF-8. */
  writeUTF(text: string): void {
    if (typeof text !== "string") throw new TypeError(`text must be a string, not ${String(text)}`);
    if (text.length * MAX_BYTES_PER_UNIT > LARGEST_ONE_BYTE_VINT) {
      const size = Buffer.byteLength(text);
      this.writeVInt(size);
      const at = this.claim(size);
      this.bytes.write(text, at);
    } else {
      const at = this.claim(1);
      this.writeChars(text);
      this.bytes[at] = this.length - at - 1;
    }
  }

  /** Writes the bytes without a length prefix. */
  write(bytes: Uint8Array): void {
    if (!(bytes instanceof Uint8Array)) throw wrongArgument("write()", "a Uint8Array or a Buffer", bytes);
    const at = this.claim(bytes.length);
    this.bytes.set(bytes, at);
  }

  /** @internal Appends the contents of `other`, a word at a time. */
  writeAll(other: DataOutput): void {
    const size = other.length;
    const at = this.claim(size);
    for (let done = 0; done < size; done += WORD) this.view.setInt32(at + done, other.view.getInt32(done, true), true);
  }

  /** @internal Writes UTF-8 without a length prefix. */
  writeChars(text: string): void {
    const at = this.claim(text.length * MAX_BYTES_PER_UNIT);
    this.length = encodeText(text, this.bytes, at);
  }

  /** @internal Adds `count` bytes for the caller to fill, and returns where they start. May replace `bytes`. */
  claim(count: number): number {
    const at = this.length;
    this.length = at + count;
    if (this.length + WORD > this.bytes.length) this.grow(at, Math.max(this.length + WORD, 2 * this.bytes.length));
    return at;
  }

  private finishLongVInt(at: number, value: number): void {
    let rest = value < 0 ? -1 - value : value;
    let size = 1;
    for (let bound = 256; rest >= bound; bound *= 256) size++;
    this.claim(size);
    this.bytes[at] = (value < 0 ? VINT_NEGATIVE : VINT_POSITIVE) - size;
    for (let i = size; i > 0; i--, rest = Math.floor(rest / 256)) this.bytes[at + i] = rest % 256;
  }

  private grow(used: number, capacity: number): void {
    const larger = Buffer.allocUnsafeSlow(capacity);
    this.bytes.copy(larger, 0, 0, used);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }
}

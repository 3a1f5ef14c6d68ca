import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";
import { noteUnpacked, PACKED_BYTES, shouldPack } from "./packing.ts";
import { decodeText, FIRST_NON_ASCII } from "./short-text.ts";
import type { WritableComparable } from "./writable.ts";

const FIRST_SURROGATE = 0xd800;
const PAST_SURROGATES = 0xe000;
const NOT_PACKED = -1;

const scratch = Buffer.alloc(PACKED_BYTES);
const scratchView = new DataView(scratch.buffer, scratch.byteOffset);

/** Surrogates stand for the highest code points, though as units they come before U+E000. */
function rank(unit: number): number {
  return unit >= FIRST_SURROGATE && unit < PAST_SURROGATES ? unit + 0x10000 : unit;
}

function mix(hash: number, unit: number): number {
  return (Math.imul(hash, 31) + unit) | 0;
}

/** A string. Texts sort by code point, which is the order of their UTF-8 bytes, as in Hadoop. */
export class Text implements WritableComparable<Text> {
  /** Unless NOT_PACKED, the text is not `decoded` but this many bytes of the words, lowest first. See packing.ts. */
  private packedSize = NOT_PACKED;
  private word0 = 0;
  private word1 = 0;
  private word2 = 0;
  private word3 = 0;
  private decoded: string;

  constructor(value: string = "") {
    this.decoded = value;
  }

  /** Compares strings as Texts compare, for keys that hold plain strings. */
  static compare(a: string, b: string): number {
    if (a === b) return 0;
    const shared = Math.min(a.length, b.length);
    for (let i = 0; i < shared; i++) {
      if (a.charCodeAt(i) !== b.charCodeAt(i)) return rank(a.charCodeAt(i)) - rank(b.charCodeAt(i));
    }
    return a.length - b.length;
  }

  /** Hashes a string as Texts hash. For ASCII it equals Hadoop's `Text.hashCode`. */
  static hash(text: string): number {
    let hash = 1;
    for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
    return hash;
  }

  get(): string {
    return this.value;
  }

  set(value: string | Text): void {
    this.value = value instanceof Text ? value.value : value;
  }

  write(output: DataOutput): void {
    if (this.isPacked) {
      output.writeByte(this.packedSize);
      this.writePacked(output);
    } else output.writeUTF(this.value);
  }

  readFields(input: DataInput): void {
    this.readChars(input, input.readVInt());
  }

  compareTo(other: Text): number {
    return Text.compare(this.value, other.value);
  }

  equals(other: unknown): boolean {
    return other instanceof Text && other.value === this.value;
  }

  hashCode(): number {
    if (!this.isPacked) return Text.hash(this.value);
    this.storeWords(scratchView, 0);
    let hash = 1;
    for (let i = 0; i < this.packedSize; i++) {
      if (scratch[i] >= FIRST_NON_ASCII) return Text.hash(this.value);
      hash = mix(hash, scratch[i]);
    }
    return hash;
  }

  toString(): string {
    return this.value;
  }

  /** @internal Keeps the words out of JSON, and out of what `console.log` shows. */
  toJSON(): object {
    return { value: this.value };
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](
    _depth: number,
    options: object,
    inspect: (item: object, options: object) => string,
  ): string {
    return `${this.constructor.name} ${inspect(this.toJSON(), options)}`;
  }

  /** @internal */
  get isPacked(): boolean {
    return this.packedSize !== NOT_PACKED;
  }

  /** @internal Becomes the `size` bytes of valid UTF-8 at `at`, if packing them is worth it. Says whether it was. */
  pack(view: DataView, at: number, size: number): boolean {
    if (!shouldPack(size)) return false;
    this.packedSize = size;
    this.word0 = view.getInt32(at, true);
    this.word1 = view.getInt32(at + 4, true);
    this.word2 = view.getInt32(at + 8, true);
    this.word3 = view.getInt32(at + 12, true);
    return true;
  }

  /** @internal Reads UTF-8 of a known size. */
  readChars(input: DataInput, size: number): void {
    const at = input.take(size);
    // Writing a packed text would bypass a subclass's own `get`.
    if (input.packsTexts && this.constructor === Text && this.pack(input.view, at, size)) return;
    this.value = input.decode(at, at + size);
  }

  /** @internal The UTF-8 alone, of a text that is packed. */
  writePacked(output: DataOutput): void {
    const at = output.claim(PACKED_BYTES);
    this.storeWords(output.view, at);
    output.length = at + this.packedSize;
  }

  private storeWords(view: DataView, at: number): void {
    view.setInt32(at, this.word0, true);
    view.setInt32(at + 4, this.word1, true);
    view.setInt32(at + 8, this.word2, true);
    view.setInt32(at + 12, this.word3, true);
  }

  private get value(): string {
    return this.isPacked ? this.unpack() : this.decoded;
  }

  private set value(text: string) {
    this.decoded = text;
    this.packedSize = NOT_PACKED;
  }

  private unpack(): string {
    noteUnpacked();
    this.storeWords(scratchView, 0);
    const text = decodeText(scratch, 0, this.packedSize, "utf8");
    try {
      this.value = text;
    } catch {
      // A frozen Text stays packed.
    }
    return text;
  }
}

// V8 takes fields for constants until one changes, and would then compile a job's loops a second time.
new Text().pack(scratchView, 0, 0);

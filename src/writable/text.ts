import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";
import type { WritableComparable } from "./writable.ts";

const FIRST_SURROGATE = 0xd800;
const PAST_SURROGATES = 0xe000;

/** Sorts surrogates last: they encode the highest code points, although as code units they come before U+E000. */
function rank(unit: number): number {
  return unit >= FIRST_SURROGATE && unit < PAST_SURROGATES ? unit + 0x10000 : unit;
}

/** A string. Texts sort by code point, which is the order of their UTF-8 bytes, as in Hadoop. */
export class Text implements WritableComparable<Text> {
  private value: string;

  constructor(value: string = "") {
    this.value = value;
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
    for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
    return hash;
  }

  get(): string {
    return this.value;
  }

  set(value: string | Text): void {
    this.value = value instanceof Text ? value.value : value;
  }

  write(output: DataOutput): void {
    output.writeUTF(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readUTF();
  }

  compareTo(other: Text): number {
    return Text.compare(this.value, other.value);
  }

  equals(other: unknown): boolean {
    return other instanceof Text && other.value === this.value;
  }

  hashCode(): number {
    return Text.hash(this.value);
  }

  toString(): string {
    return this.value;
  }
}

import { wrongArgument } from "../errors/arguments.ts";
import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";
import type { WritableComparable } from "./writable.ts";

const FIRST_SURROGATE = 0xd800;
const PAST_SURROGATES = 0xe000;

/** Sorts surrogates last: they encode the highest code points, although as code units they come before U+E000. */
function rank(unit: number): number {
  return unit >= FIRST_SURROGATE && unit < PAST_SURROGATES ? unit + 0x10000 : unit;
}

function stringOf(value: unknown): string {
  if (value instanceof Text || typeof value === "number") return String(value);
  throw wrongArgument("a Text", "a string", value);
}

/** A string. Texts sort by code point, which is the order of their UTF-8 bytes, as in Hadoop. */
export class Text implements WritableComparable<Text> {
  private value: string;

  constructor(...given: [value?: string | Text]) {
    const value = given[0];
    // An undefined argument is usually a missing field, but a subclass may pass on its own lack of an argument.
    if (typeof value === "string") this.value = value;
    else this.value = value === undefined && (given.length === 0 || new.target !== Text) ? "" : stringOf(value);
  }

  /** Compares strings as Texts compare, for keys that hold plain strings. */
  static compare(a: string, b: string): number {
    if (a === b) return 0;
    const shared = Math.min(a.length, b.length);
    for (let i = 0; i < shared; i++) {
      if (a.charCodeAt(i) !== b.charCodeAt(i)) return rank(a.charCodeAt(i)) - rank(b.charCodeAt(i));
    }
    // What is no string has no length, so it gets this far.
    if (Number.isNaN(shared)) throw wrongArgument("Text.compare()", "two strings", typeof a === "string" ? b : a);
    return a.length - b.length;
  }

  /** Hashes a string as Texts hash. For ASCII it equals Hadoop's `Text.hashCode`. */
  static hash(text: string): number {
    if (typeof text !== "string") throw wrongArgument("Text.hash()", "a string", text);
    let hash = 1;
    for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
    return hash;
  }

  get(): string {
    return this.value;
  }

  set(value: string | Text): void {
    this.value = typeof value === "string" ? value : stringOf(value);
  }

  write(output: DataOutput): void {
    output.writeUTF(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readUTF();
  }

  compareTo(other: Text): number {
    if (typeof other?.value !== "string") throw wrongArgument("compareTo()", "another Text", other);
    return Text.compare(this.value, other.value);
  }

  equals(other: unknown): boolean {
    if (typeof other === "string") throw wrongArgument("equals()", "another Text", other);
    return other instanceof Text && other.value === this.value;
  }

  hashCode(): number {
    return Text.hash(this.value);
  }

  toString(): string {
    return this.value;
  }
}

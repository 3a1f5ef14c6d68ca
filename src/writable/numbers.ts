import { wrongArgument } from "../errors/arguments.ts";
import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";
import type { WritableComparable } from "./writable.ts";

/** Java's order of doubles, which is total: -0 comes before 0, and NaN after everything. */
function compareNumbers(a: number, b: number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  if (a === b) return a === 0 ? Number(Object.is(b, -0)) - Number(Object.is(a, -0)) : 0;
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** What the numeric Writables share. `Kind` keeps them apart for the type checker. */
export abstract class NumberWritable<Kind extends string> implements WritableComparable<NumberWritable<Kind>> {
  declare protected readonly kind: Kind;
  protected value: number;

  constructor(...given: [value?: number]) {
    const value = given[0];
    // An undefined argument is usually a missing field, but a subclass may pass on its own lack of an argument.
    if (typeof value === "number") this.value = value;
    else if (value === undefined && (given.length === 0 || !BUILT_IN.includes(new.target))) this.value = 0;
    else throw wrongArgument(new.target.name, "a number", value);
  }

  abstract write(output: DataOutput): void;
  abstract readFields(input: DataInput): void;

  get(): number {
    return this.value;
  }

  set(value: number): void {
    if (typeof value !== "number") throw wrongArgument(this.constructor.name, "a number", value);
    this.value = value;
  }

  compareTo(other: NumberWritable<Kind>): number {
    if (typeof other?.value !== "number") throw wrongArgument("compareTo()", `another ${this.constructor.name}`, other);
    return compareNumbers(this.value, other.value);
  }

  equals(other: unknown): boolean {
    if (typeof other === "number") throw wrongArgument("equals()", `another ${this.constructor.name}`, other);
    return other instanceof this.constructor && this.compareTo(other as this) === 0;
  }

  /** Equals Hadoop's hash code for whole numbers that fit in 32 bits. */
  hashCode(): number {
    const fraction = this.value - Math.floor(this.value);
    return this.value ^ (fraction * 0x7fffffff);
  }

  /** Makes `>`, `+` and the like act on the number. Without it, they would act on its text. */
  valueOf(): number {
    return this.value;
  }

  toString(): string {
    return String(this.value);
  }
}

export class IntWritable extends NumberWritable<"int"> {
  write(output: DataOutput): void {
    output.writeInt(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readInt();
  }
}

/** A whole number within ±(2^53 - 1). */
export class LongWritable extends NumberWritable<"long"> {
  write(output: DataOutput): void {
    output.writeLong(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readLong();
  }
}

/** A whole number within ±(2^53 - 1) that takes fewer bytes the smaller it is. */
export class VLongWritable extends NumberWritable<"vlong"> {
  write(output: DataOutput): void {
    output.writeVInt(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readVInt();
  }
}

export { VLongWritable as VIntWritable };

const MAX_FLOAT_DIGITS = 9;

export class FloatWritable extends NumberWritable<"float"> {
  constructor(...given: [value?: number]) {
    super(...given);
    this.value = Math.fround(this.value);
  }

  override set(value: number): void {
    super.set(value);
    this.value = Math.fround(value);
  }

  write(output: DataOutput): void {
    output.writeFloat(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readFloat();
  }

  /** The number as it prints, since `"text" + float` calls this too. */
  override valueOf(): number {
    return Number(this.toString());
  }

  /** The fewest digits that read back as this float: 0.1, not the 0.10000000149011612 that it is as a double. */
  override toString(): string {
    for (let digits = 1; digits <= MAX_FLOAT_DIGITS; digits++) {
      const short = Number(this.value.toPrecision(digits));
      if (Math.fround(short) === this.value) return String(short);
    }
    return super.toString();
  }
}

export class DoubleWritable extends NumberWritable<"double"> {
  write(output: DataOutput): void {
    output.writeDouble(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readDouble();
  }
}

const BUILT_IN: unknown[] = [IntWritable, LongWritable, VLongWritable, FloatWritable, DoubleWritable];

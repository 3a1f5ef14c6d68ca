// How keys and values become the bytes of the shuffle, and come back.
import { inspect } from "node:util";
import { JobError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import { DataInput, EndOfData } from "../../writable/data-input.ts";
import { DataOutput } from "../../writable/data-output.ts";
import { NullWritable } from "../../writable/null-writable.ts";
import {
  DoubleWritable,
  FloatWritable,
  IntWritable,
  LongWritable,
  type NumberWritable,
  VLongWritable,
} from "../../writable/numbers.ts";
import { decodeText } from "../../writable/short-text.ts";
import { Text } from "../../writable/text.ts";
import type { Class, Writable } from "../../writable/writable.ts";
import { compareBytes } from "./bytes.ts";

const WHOLE_NUMBERS: unknown[] = [IntWritable, LongWritable, VLongWritable];
const NUMBERS: unknown[] = [...WHOLE_NUMBERS, FloatWritable, DoubleWritable];

export interface Codec<T> {
  readonly type: Class<T>;
  /** The bytes sort as the class's own `compareTo` does. */
  readonly ordered: boolean;
  write(item: T, output: DataOutput): void;
  /** A new object, which shares nothing with `bytes`. */
  read(bytes: Buffer, start: number, end: number): T;
}

/** A key as messages show it. */
export function describe(item: unknown): string {
  const hasText = item instanceof Object && item.toString !== Object.prototype.toString;
  return hasText ? quote(String(item)) : inspect(item, { breakLength: Number.POSITIVE_INFINITY, maxStringLength: 80 });
}

/** A run holds every item's size, so a text is its UTF-8 alone. */
class TextCodec implements Codec<Text> {
  readonly type = Text;
  readonly ordered = true;

  write(item: Text, output: DataOutput): void {
    const text = item.get();
    if (typeof text !== "string") throw new TypeError(`a Text holds a string, not ${String(text)}`);
    output.writeChars(text);
  }

  read(bytes: Buffer, start: number, end: number): Text {
    return new Text(decodeText(bytes, start, end, "utf8"));
  }
}

/** Trusts the class to read what it wrote. */
class StockCodec<T extends Writable> implements Codec<T> {
  readonly ordered: boolean = false;
  protected readonly input = new DataInput();

  constructor(readonly type: Class<T>) {}

  write(item: T, output: DataOutput): void {
    item.write(output);
  }

  read(bytes: Buffer, start: number, end: number): T {
    const item = new this.type();
    item.readFields(this.input.reset(bytes, start, end));
    return item;
  }
}

const SIGN_BIT = 0x80;

/** A big-endian double sorts as bytes once its sign bit is flipped, and its other bits too if it is negative. */
class NumberKeyCodec<T extends NumberWritable<string>> extends StockCodec<T> {
  override readonly ordered = true;
  private readonly isWhole = WHOLE_NUMBERS.includes(this.type);
  private readonly double = new DataView(new ArrayBuffer(8));

  override write(item: T, output: DataOutput): void {
    const at = output.length;
    item.write(output); // Only for its check of the range.
    output.length = at;
    // Adding 0 to a whole number's -0 gives 0, and every NaN must have the same bits.
    const number = this.isWhole ? item.get() + 0 : item.get();
    output.writeDouble(Number.isNaN(number) ? Number.NaN : number);
    const { bytes } = output;
    const flip = bytes[at] & SIGN_BIT ? 0xff : 0;
    for (let i = 0; i < 8; i++) bytes[at + i] ^= flip;
    if (!flip) bytes[at] ^= SIGN_BIT;
  }

  override read(bytes: Buffer, start: number): T {
    const flip = bytes[start] & SIGN_BIT ? 0 : 0xff;
    for (let i = 0; i < 8; i++) this.double.setUint8(i, bytes[start + i] ^ flip);
    if (!flip) this.double.setUint8(0, bytes[start] ^ SIGN_BIT);
    const item = new this.type();
    item.set(this.double.getFloat64(0));
    return item;
  }
}

/** Checks on every read that the class's `readFields` undid its `write`. */
class CheckedCodec<T extends Writable> extends StockCodec<T> {
  private readonly again = new DataOutput();

  override read(bytes: Buffer, start: number, end: number): T {
    const { input, again } = this;
    let item: T;
    try {
      item = super.read(bytes, start, end);
    } catch (error) {
      throw error instanceof EndOfData
        ? this.disagreement(`reads more than the ${end - start} bytes that write() wrote`)
        : error;
    }
    if (input.position < end)
      throw this.disagreement(`read ${input.position - start} of the ${end - start} bytes that write() wrote`);
    again.length = 0;
    item.write(again);
    if (compareBytes(bytes, start, end, again.bytes, 0, again.length) !== 0) {
      throw this.disagreement(`gave ${describe(item)}, which is not what write() wrote`);
    }
    return item;
  }

  private disagreement(problem: string): JobError {
    return new JobError(
      `${this.type.name}.readFields() ${problem}; the two must handle the same fields, in the same order and types`,
    );
  }
}

export function valueCodec(type: Class<Writable>): Codec<Writable> {
  if (type === Text) return new TextCodec();
  return type === NullWritable || NUMBERS.includes(type) ? new StockCodec(type) : new CheckedCodec(type);
}

export function keyCodec(type: Class<Writable>): Codec<Writable> {
  return NUMBERS.includes(type) ? new NumberKeyCodec(type as Class<NumberWritable<string>>) : valueCodec(type);
}

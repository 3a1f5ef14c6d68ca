// Serialises keys and values for the shuffle, and deserialises them.
import { inspect } from "node:util";
import { JobError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import { type DataInput, EndOfData } from "../../writable/data-input.ts";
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
import { Text } from "../../writable/text.ts";
import type { Class, Writable } from "../../writable/writable.ts";

const WHOLE_NUMBERS: unknown[] = [IntWritable, LongWritable, VLongWritable];
const NUMBERS: unknown[] = [...WHOLE_NUMBERS, FloatWritable, DoubleWritable];

export interface Codec<T> {
  readonly type: Class<T>;
  /** The bytes sort as the class's own `compareTo` does. */
  readonly ordered: boolean;
  write(item: T, output: DataOutput): void;
  /** A new object from all that `input` has selected. */
  read(input: DataInput): T;
  /** A variant of this codec without its checks, for bytes that have been read before. */
  readonly trusting?: Codec<T>;
}

/** A key as messages show it. */
export function describe(item: unknown): string {
  const hasText = item instanceof Object && item.toString !== Object.prototype.toString;
  return hasText ? quote(String(item)) : inspect(item, { breakLength: Number.POSITIVE_INFINITY, maxStringLength: 80 });
}

/** A run stores every item's size, so a Text needs only its UTF-8 bytes. */
class TextCodec implements Codec<Text> {
  readonly type = Text;
  readonly ordered = true;

  write(item: Text, output: DataOutput): void {
    output.writeChars(item.get());
  }

  read(input: DataInput): Text {
    return new Text(input.decode(input.position, input.end));
  }
}

/** Calls the class's `write` and `readFields`, without checking that they agree. */
class StockCodec<T extends Writable> implements Codec<T> {
  readonly ordered: boolean = false;
  readonly type: Class<T>;

  constructor(type: Class<T>) {
    this.type = type;
  }

  write(item: T, output: DataOutput): void {
    item.write(output);
  }

  read(input: DataInput): T {
    const item = new this.type();
    item.readFields(input);
    return item;
  }
}

export const SIGN_BIT = 1 << 31;

function flip(view: DataView, at: number, isNegative: boolean): void {
  view.setInt32(at, view.getInt32(at) ^ (isNegative ? -1 : SIGN_BIT));
  if (isNegative) view.setInt32(at + 4, ~view.getInt32(at + 4));
}

export function sameBytes(a: DataView, start: number, b: DataView, size: number): boolean {
  let at = 0;
  while (at + 4 <= size && a.getInt32(start + at) === b.getInt32(at)) at += 4;
  while (at < size && a.getInt8(start + at) === b.getInt8(at)) at++;
  return at === size;
}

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
    flip(output.view, at, output.view.getInt32(at) < 0);
  }

  override read({ view, position }: DataInput): T {
    const high = view.getInt32(position);
    this.double.setInt32(0, high);
    this.double.setInt32(4, view.getInt32(position + 4));
    flip(this.double, 0, high >= 0);
    const item = new this.type();
    item.set(this.double.getFloat64(0));
    return item;
  }
}

/** Checks on every read that the class's `readFields` undid its `write`. */
class CheckedCodec<T extends Writable> extends StockCodec<T> {
  readonly trusting: Codec<T> = new StockCodec(this.type);
  private readonly again = new DataOutput();

  override read(input: DataInput): T {
    const { position: start, end } = input;
    const { again } = this;
    let item: T;
    try {
      item = super.read(input);
    } catch (error) {
      throw error instanceof EndOfData
        ? this.disagreement(`reads more than the ${end - start} bytes that write() wrote`)
        : error;
    }
    if (input.position < end)
      throw this.disagreement(`read ${input.position - start} of the ${end - start} bytes that write() wrote`);
    again.length = 0;
    item.write(again);
    if (again.length !== end - start || !sameBytes(input.view, start, again.view, again.length)) {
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

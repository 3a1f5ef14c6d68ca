import type { Kernel } from "../kernel/kernel.ts";
import { ROW_BEFORE, ROW_DISTANCE_SHIFT, ROW_ENDS, ROW_FLAGS } from "../kernel/layout.ts";
import type { RowReader } from "./file-format.ts";
import { RowBatch } from "./row-batch.ts";

const [MINUS, POINT, ZERO] = Buffer.from("-.0");
/** A double holds this many digits exactly, so dividing them by a power of ten rounds only once. */
const EXACT_DIGITS = 15;

/** A copy of a batch of tagged rows (kernel/layout.ts). */
export class TaggedBatch extends RowBatch {
  /** The reader's rows must lie end to end. */
  static copyOf(reader: RowReader, kernel: Kernel): TaggedBatch {
    const { rows, layout } = reader;
    const first = reader.index / Int32Array.BYTES_PER_ELEMENT;
    const index = kernel.words.slice(first, first + rows * (ROW_ENDS + layout.columns));
    const [address = 0, end = 0] = [index[ROW_BEFORE], index.at(-1)];
    const bytes = Buffer.from(kernel.view(address, end - address));
    return new TaggedBatch(bytes, index, rows, layout.columns, { address, offset: reader.offsetOf(0) }, "utf8");
  }

  override offsetOf(row: number): number {
    return this.offset + (this.index[row * this.stride + ROW_FLAGS] >>> ROW_DISTANCE_SHIFT);
  }

  /** A number's value, if it has few digits and no exponent, or else undefined. It saves making a string. */
  shortNumber(row: number, column: number): number | undefined {
    const { bytes } = this;
    const start = this.endOf(row, column - 1) + 1;
    const end = this.endOf(row, column);
    if (end - start > EXACT_DIGITS) return undefined;
    const isNegative = bytes[start] === MINUS;
    let digits = 0;
    let divisor = 0;
    for (let at = isNegative ? start + 1 : start; at < end; at++) {
      const digit = bytes[at] - ZERO;
      divisor *= 10;
      if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
      else if (bytes[at] === POINT) divisor = 1;
      else return undefined;
    }
    const magnitude = divisor === 0 ? digits : digits / divisor;
    return isNegative ? -magnitude : magnitude;
  }

  /** TAG_STRING, TAG_NULL or TAG_JSON. */
  tagOf(row: number, column: number): number {
    return this.bytes[this.endOf(row, column - 1)];
  }
}

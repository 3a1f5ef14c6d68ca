import type { Kernel } from "../kernel/kernel.ts";
import { ROW_BEFORE, ROW_DISTANCE_SHIFT, ROW_ENDS, ROW_FLAGS } from "../kernel/layout.ts";
import type { RowReader } from "./file-format.ts";
import { RowBatch } from "./row-batch.ts";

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

  /** TAG_STRING, TAG_NULL or TAG_JSON. */
  tagOf(row: number, column: number): number {
    return this.bytes[this.endOf(row, column - 1)];
  }
}

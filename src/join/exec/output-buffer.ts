import { OutputCursor } from "#kernel-binary";
import type { RowBlock } from "../../format/table-output.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";

/** Extra room for the row that crosses the limit, as a fraction of the capacity. It saves growing the buffer. */
export const OUTPUT_HEADROOM = 1 / 2;
/** An output row is made of two records, and each may hold a long row twice. */
export const LONG_ROWS_PER_OUTPUT_ROW = 4;

/** The buffer in which the kernel collects one output's rows. */
export class OutputBuffer {
  readonly cursor: OutputCursor;
  private readonly buffer: Region;
  private readonly kernel: Kernel;
  private readonly capacity: number;

  constructor(kernel: Kernel, capacity: number, longRow = 0) {
    this.kernel = kernel;
    this.capacity = capacity;
    this.cursor = kernel.create(OutputCursor);
    this.buffer = new Region(kernel, Math.ceil(capacity * (1 + OUTPUT_HEADROOM)) + LONG_ROWS_PER_OUTPUT_ROW * longRow);
    this.setUsed(0);
  }

  get used(): number {
    return this.cursor.position - this.buffer.address;
  }

  get isFull(): boolean {
    return this.used > this.capacity;
  }

  /** Makes sure that a row of `size` bytes fits whenever the buffer is not full. */
  allowRow(size: number): void {
    const { used } = this;
    this.buffer.ensure(Math.max(used, this.capacity) + size, used);
    this.setUsed(used);
  }

  appendRow(row: Uint8Array): void {
    this.allowRow(row.length);
    this.kernel.bytes.set(row, this.cursor.position);
    this.cursor.position += row.length;
    this.cursor.rows++;
  }

  /** Empties the buffer. The rows stay in place until more are written. */
  take(): RowBlock {
    const taken = { start: this.buffer.address, end: this.cursor.position, rows: this.cursor.rows };
    this.cursor.rows = 0;
    this.setUsed(0);
    return taken;
  }

  private setUsed(used: number): void {
    this.cursor.position = this.buffer.address + used;
    this.cursor.limit = this.buffer.address + this.capacity;
  }
}

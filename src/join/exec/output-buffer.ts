import * as J from "../../kernel/join-layout.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";

/** Room for the row that overshoots the limit. It is rarely touched, and spares growing the memory. */
export const SINK_HEADROOM = 1 / 2;

/** The buffer in which the kernel collects one output's rows. */
export class OutputBuffer {
  /** The address of its state. */
  readonly address: number;
  private readonly buffer: Region;
  private readonly kernel: Kernel;
  private readonly capacity: number;

  constructor(kernel: Kernel, capacity: number) {
    this.kernel = kernel;
    this.capacity = capacity;
    this.address = kernel.allocate(4 * (J.SINK_ROWS + 1));
    this.buffer = new Region(kernel, Math.ceil(capacity * (1 + SINK_HEADROOM)));
    this.setUsed(0);
  }

  get used(): number {
    return this.kernel.words[this.address / 4 + J.SINK_CURSOR] - this.buffer.address;
  }

  get isFull(): boolean {
    return this.used > this.capacity;
  }

  /** Makes sure that a row of `size` bytes fits whenever the sink is not full. */
  allowRow(size: number): void {
    const { used } = this;
    this.buffer.ensure(Math.max(used, this.capacity) + size, used);
    this.setUsed(used);
  }

  append(text: string): void {
    this.allowRow(Buffer.byteLength(text));
    this.setUsed(this.used + this.kernel.bytes.write(text, this.buffer.address + this.used));
  }

  /** Empties the sink. What it held stays in place until more is written. */
  take(): { start: number; end: number; rows: number } {
    const { words } = this.kernel;
    const rowsWord = this.address / 4 + J.SINK_ROWS;
    const taken = { start: this.buffer.address, end: this.buffer.address + this.used, rows: words[rowsWord] };
    words[rowsWord] = 0;
    this.setUsed(0);
    return taken;
  }

  private setUsed(used: number): void {
    this.kernel.words[this.address / 4 + J.SINK_CURSOR] = this.buffer.address + used;
    this.kernel.words[this.address / 4 + J.SINK_LIMIT] = this.buffer.address + this.capacity;
  }
}

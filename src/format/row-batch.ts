import { ADDRESS_MASK, ROW_BEFORE, ROW_ENDS } from "../kernel/layout.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import { TextSlicer } from "../writable/text-slicer.ts";

/** Rows copied out of kernel memory with their index. A field becomes a string only when it is asked for. */
export class RowBatch {
  private readonly slicer: TextSlicer;
  private readonly stride: number;
  private readonly address: number;
  private readonly offset: number;

  /** `place` is where `bytes` start: in the file, and in the memory that the index points into. */
  constructor(
    private readonly bytes: Buffer,
    private readonly index: Int32Array,
    readonly rows: number,
    readonly columns: number,
    place: { offset: number; address: number },
    encoding: NativeEncoding,
  ) {
    this.slicer = new TextSlicer(bytes, encoding);
    this.stride = ROW_ENDS + columns;
    this.address = place.address;
    this.offset = place.offset;
  }

  /** Where the row starts in its file. */
  offsetOf(row: number): number {
    return this.offset + this.index[row * this.stride + ROW_BEFORE] + 1 - this.address;
  }

  field(row: number, column: number): string {
    const word = row * this.stride + ROW_ENDS + column;
    const end = (this.index[word] & ADDRESS_MASK) - this.address;
    // A field that pads a short row ends before it starts.
    const start = Math.min(end, (this.index[word - 1] & ADDRESS_MASK) + 1 - this.address);
    const text = this.slicer.slice(start, end);
    const isQuoted = this.index[word] < 0;
    return isQuoted ? text.trim().slice(1, -1).replaceAll('""', '"') : text;
  }

  /** The two ends of a line of plain text, around the first `separator`. Short texts are quicker to make than to cut. */
  cutLine(row: number, separator: number, ends: [string, string]): void {
    const start = this.index[row * this.stride + ROW_BEFORE] + 1 - this.address;
    const end = this.index[row * this.stride + ROW_ENDS] - this.address;
    let cut = start;
    while (cut < end && this.bytes[cut] !== separator) cut++;
    ends[0] = this.slicer.slice(start, cut);
    ends[1] = this.slicer.slice(Math.min(end, cut + 1), end);
  }

  fields(row: number): string[] {
    const fields: string[] = [];
    for (let column = 0; column < this.columns; column++) fields.push(this.field(row, column));
    return fields;
  }
}

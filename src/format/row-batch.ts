import { ADDRESS_MASK, ROW_ENDS } from "../kernel/layout.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import { TextSlicer } from "../writable/text-slicer.ts";

/** Rows copied out of kernel memory with their index. A field becomes a string only when it is asked for. */
export class RowBatch {
  private readonly slicer: TextSlicer;
  protected readonly stride: number;
  private readonly address: number;
  protected readonly offset: number;
  readonly bytes: Buffer;
  protected readonly index: Int32Array;
  readonly rows: number;
  readonly columns: number;

  /** `place` is where `bytes` start: in the file, and in the memory that the index points into. */
  constructor(
    bytes: Buffer,
    index: Int32Array,
    rows: number,
    columns: number,
    place: { offset: number; address: number },
    encoding: NativeEncoding,
  ) {
    this.bytes = bytes;
    this.index = index;
    this.rows = rows;
    this.columns = columns;
    this.slicer = new TextSlicer(bytes, encoding);
    this.stride = ROW_ENDS + columns;
    this.address = place.address;
    this.offset = place.offset;
  }

  /** Where the row starts in its file. */
  offsetOf(row: number): number {
    return this.offset + this.startOf(row);
  }

  /** Where the row starts in the batch. */
  startOf(row: number): number {
    return this.endOf(row, -1) + 1;
  }

  /** Where a field ends in the batch. */
  endOf(row: number, column: number): number {
    return (this.wordOf(row, column) & ADDRESS_MASK) - this.address;
  }

  field(row: number, column: number): string {
    const end = this.endOf(row, column);
    // A field that pads a short row ends before it starts.
    const text = this.slicer.slice(Math.min(end, this.endOf(row, column - 1) + 1), end);
    const isQuoted = this.wordOf(row, column) < 0;
    return isQuoted ? text.trim().slice(1, -1).replaceAll('""', '"') : text;
  }

  /** The raw text of a part of the batch, with any quotes. */
  slice(start: number, end: number): string {
    return this.slicer.slice(start, end);
  }

  /** The first position of `wanted` from `start` on, or `end`. Over short distances a loop is faster than `indexOf`. */
  find(wanted: Uint8Array, start: number, end: number): number {
    const { bytes } = this;
    for (let at = start; at + wanted.length <= end; at++) {
      let same = 0;
      while (same < wanted.length && bytes[at + same] === wanted[same]) same++;
      if (same === wanted.length) return at;
    }
    return end;
  }

  fields(row: number): string[] {
    const fields = new Array<string>(this.columns);
    for (let column = 0; column < this.columns; column++) fields[column] = this.field(row, column);
    return fields;
  }

  private wordOf(row: number, column: number): number {
    return this.index[row * this.stride + ROW_ENDS + column];
  }
}

import type { OpenFile } from "../../fs/file-ref.ts";
import type { Kernel, Region } from "../../kernel/kernel.ts";
import { COMMA, LF } from "../../kernel/layout.ts";
import { OVERREAD_BYTES, type ReadBuffers } from "../read-buffers.ts";
import type { JsonLayout } from "./json-layout.ts";

/** A part of a JSON file in kernel memory, in which each row is one line, whatever the file's form. */
export class LineWindow {
  /** The offset after the last whole line. */
  linesEnd = 0;
  /** The offset after the last row's line, or after the array. */
  readonly dataEnd: number;
  /** The window holds the file from `start` to `end`. */
  private start = 0;
  private end = 0;
  private readonly file: OpenFile;
  private readonly form: JsonLayout["form"];
  private readonly kernel: Kernel;
  private readonly region: Region;
  private readonly buffers: ReadBuffers;

  constructor(file: OpenFile, layout: JsonLayout, buffers: ReadBuffers) {
    this.file = file;
    this.form = layout.form;
    this.dataEnd = layout.arrayEnd ?? file.size;
    this.kernel = buffers.kernel;
    this.region = buffers.window;
    this.buffers = buffers;
  }

  addressOf(offset: number): number {
    return this.region.address + offset - this.start;
  }

  offsetOf(address: number): number {
    return this.start + address - this.region.address;
  }

  view(start: number, end: number): Buffer {
    return this.kernel.view(this.addressOf(start), end - start);
  }

  /** The offset of the first line feed from an offset before `linesEnd` on. */
  lineFeedFrom(offset: number): number {
    return offset + this.view(offset, this.linesEnd).indexOf(LF);
  }

  /** Empties the window. */
  moveTo(offset: number): void {
    this.start = this.end = this.linesEnd = offset;
  }

  /**
   * Drops the whole lines, and reads at least one more, or up to `wantedEnd` if that fits. Returns false if the next
   * line is too long.
   */
  async advance(wantedEnd: number): Promise<boolean> {
    const { kernel, region, buffers } = this;
    do {
      const kept = this.end - this.linesEnd;
      if (kept > buffers.limit.bytes) return false;
      const from = this.addressOf(this.linesEnd);
      kernel.bytes.copyWithin(region.address, from, from + kept);
      this.start = this.linesEnd;
      const size = buffers.makeRoom(kept);
      const wanted = Math.max(wantedEnd - this.end, kept) + OVERREAD_BYTES;
      const count = Math.min(wanted, size - kept, this.dataEnd - this.end);
      await this.file.read(kernel.view(region.address + kept, count), this.end);
      this.end += count;
      this.linesEnd = this.findLinesEnd();
    } while (this.linesEnd === this.start);
    return true;
  }

  /**
   * The first start of a line from `offset` on, searching from an earlier offset. Unless rows are lines, that must
   * start a row. Without one, or after a line that is too long, it is the file's size.
   */
  async lineStartFrom(earlier: number, offset: number): Promise<number> {
    const { dataEnd } = this;
    if (offset >= dataEnd) return this.file.size;
    this.moveTo(earlier);
    while (this.linesEnd < offset) if (!(await this.advance(offset))) return this.file.size;
    const lineStart = this.lineFeedFrom(Math.max(this.start, offset - 1)) + 1;
    return lineStart < dataEnd ? lineStart : this.file.size;
  }

  private findLinesEnd(): number {
    const { kernel, start, end, form, dataEnd } = this;
    const separator = form === "array" ? COMMA : LF;
    const linesEnd =
      form === "lines"
        ? start + this.view(start, end).lastIndexOf(LF) + 1
        : this.offsetOf(kernel.loops.unfoldJson(this.addressOf(start), this.addressOf(end), separator));
    if (end < dataEnd) return linesEnd;
    // A line feed replaces the bracket that closes an array, or follows a last line that may lack one.
    const last = form === "array" ? end - 1 : end;
    kernel.bytes[this.addressOf(last)] = LF;
    return last + 1;
  }
}

import type { Segment, Workspace } from "../../engine/program.ts";
import { KB } from "../../errors/sizes.ts";
import type { DataInput } from "../../writable/data-input.ts";
import { TextSlicer } from "../../writable/text-slicer.ts";
import { HELD_KEY_BYTES, inputWithRoom, KeyBuffer, SPARE_BYTES } from "./key-buffer.ts";

export const CURSOR_WINDOW_BYTES = 32 * KB;
const LONGEST_SIZE = 5;
const MORE = 0x80;

/** Walks the entries of one segment, laid out as in sort-buffer.ts, through a window of fixed size. */
export class EntryCursor {
  key = new KeyBuffer();
  /** The bytes of the current entry's values that have not been taken. */
  valueBytes = 0;
  private window: DataInput;
  private at = 0;
  private filled = 0;
  private atEnd = false;
  private readonly unread: Segment;
  private readonly files: Pick<Workspace, "readSpill">;

  constructor(segment: Segment, files: Pick<Workspace, "readSpill">) {
    this.files = files;
    this.unread = { ...segment };
    this.window = inputWithRoom(Math.min(CURSOR_WINDOW_BYTES, segment.end - segment.start));
  }

  /** Moves to the next entry, once all values of this one are taken. */
  nextEntry(): boolean {
    this.need(1);
    if (this.at === this.filled) return false;
    const size = this.takeSize();
    if (size <= HELD_KEY_BYTES) this.key.set(this.take(size));
    else this.passLongKey(size);
    this.valueBytes = this.takeSize();
    return true;
  }

  /** An input that has the next value selected. */
  takeValue(): DataInput {
    this.need(LONGEST_SIZE);
    const start = this.at;
    const size = this.takeSize();
    this.valueBytes -= this.at - start + size;
    return this.take(size);
  }

  /** Takes as many bytes of the entry's values as the window holds, whole values or not. */
  takeValueBytes(): Uint8Array {
    this.need(1);
    const { bytes, position, end } = this.take(Math.min(this.valueBytes, this.filled - this.at));
    this.valueBytes -= end - position;
    return bytes.subarray(position, end);
  }

  /** Keeps the start of a long key and its place in the file, and moves past it. */
  private passLongKey(size: number): void {
    const { files, unread } = this;
    const start = unread.start - (this.filled - this.at);
    this.key.setLong(this.take(HELD_KEY_BYTES), size, (into, at) => files.readSpill(unread.file, into, start + at));
    unread.start = start + size;
    this.at = this.filled = 0;
    this.atEnd = false;
  }

  private takeSize(): number {
    this.need(LONGEST_SIZE);
    const { bytes } = this.window;
    let byte = bytes[this.at++];
    let size = byte & ~MORE;
    for (let shift = 7; byte & MORE; shift += 7) {
      byte = bytes[this.at++];
      size |= (byte & ~MORE) << shift;
    }
    return size;
  }

  private take(size: number): DataInput {
    this.need(size);
    this.at += size;
    return this.window.select(this.at - size, this.at);
  }

  private need(count: number): void {
    if (this.at + count > this.filled && !this.atEnd) this.refill(count);
  }

  private refill(count: number): void {
    const { unread } = this;
    const old = this.window.bytes;
    // A window that grew for a long value shrinks again, or every cursor of a merge would keep one.
    const isGrown = old.length > CURSOR_WINDOW_BYTES + SPARE_BYTES;
    if (isGrown || count + SPARE_BYTES > old.length) this.window = inputWithRoom(Math.max(count, CURSOR_WINDOW_BYTES));
    const { bytes } = this.window;
    const kept = old.copy(bytes, 0, this.at, this.filled);
    if (isGrown) (old.buffer as ArrayBuffer).transfer(0);
    const size = Math.min(bytes.length - SPARE_BYTES - kept, unread.end - unread.start) | 0;
    this.files.readSpill(unread.file, bytes.subarray(kept, kept + size), unread.start);
    unread.start += size;
    this.atEnd = unread.start === unread.end;
    this.at = 0;
    this.filled = kept + size;
    this.window.slicer = new TextSlicer(bytes, "utf8");
  }
}

/** Appends a size as a run holds it. */
export function writeSize(output: { writeByte(byte: number): void }, size: number): void {
  for (; size >= MORE; size >>>= 7) output.writeByte((size & 0x7f) - MORE);
  output.writeByte(size);
}

import type { Segment, Workspace } from "../../job/program.ts";
import { DataOutput } from "../../writable/data-output.ts";
import type { Writable } from "../../writable/writable.ts";
import { compareBytes, copyBytes, getSize, LONGEST_SIZE, sizeLength } from "./bytes.ts";

/** A key's bytes, and the key itself where a comparator needs it. */
export class HeldKey {
  readonly text = new DataOutput(64);
  object!: Writable;

  set(bytes: Uint8Array, start: number, end: number): void {
    this.text.length = 0;
    this.text.claim(end - start);
    copyBytes(bytes, start, end, this.text.bytes, 0);
  }

  compareBytes({ text }: HeldKey): number {
    return compareBytes(this.text.bytes, 0, this.text.length, text.bytes, 0, text.length);
  }
}

/** Walks the entries of one segment, laid out as in sort-buffer.ts, through a window of fixed size. */
export class EntryCursor {
  key = new HeldKey();
  /** The bytes of the current entry's values that have not been taken. */
  valueBytes = 0;
  /** The item last taken lies in `window` from `itemStart` to `at`. */
  itemStart = 0;
  at = 0;

  private constructor(
    public window: Buffer,
    private filled: number,
    private readonly unread: Segment,
    private readonly files?: Pick<Workspace, "readSpill">,
  ) {}

  static overSegment(segment: Segment, files: Pick<Workspace, "readSpill">, windowBytes: number): EntryCursor {
    const window = Buffer.allocUnsafe(Math.min(windowBytes, segment.end - segment.start));
    return new EntryCursor(window, 0, { ...segment }, files);
  }

  static overBytes(bytes: Buffer): EntryCursor {
    return new EntryCursor(bytes, bytes.length, { file: 0, start: 0, end: 0 });
  }

  /** Moves to the next entry, once all values of this one are taken. */
  nextEntry(): boolean {
    if (this.at === this.filled && this.unread.start === this.unread.end) return false;
    this.takeItem();
    this.key.set(this.window, this.itemStart, this.at);
    this.valueBytes = this.takeSize();
    return true;
  }

  takeValue(): void {
    const size = this.takeItem();
    this.valueBytes -= sizeLength(size) + size;
  }

  /** Takes as many bytes of the entry's values as the window holds, whole values or not. */
  takeValueBytes(): Buffer {
    this.need(1);
    const size = Math.min(this.valueBytes, this.filled - this.at);
    this.valueBytes -= size;
    this.at += size;
    return this.window.subarray(this.at - size, this.at);
  }

  private takeSize(): number {
    this.need(LONGEST_SIZE);
    const size = getSize(this.window, this.at);
    this.at += sizeLength(size);
    return size;
  }

  private takeItem(): number {
    const size = this.takeSize();
    this.need(size);
    this.itemStart = this.at;
    this.at += size;
    return size;
  }

  private need(count: number): void {
    if (this.at + count > this.filled && this.unread.start < this.unread.end) this.refill(count);
  }

  private refill(count: number): void {
    const { window, unread } = this;
    if (count > window.length) this.window = Buffer.allocUnsafe(count);
    const kept = window.copy(this.window, 0, this.at, this.filled);
    const size = Math.min(this.window.length - kept, unread.end - unread.start);
    this.files?.readSpill(unread.file, this.window.subarray(kept, kept + size), unread.start);
    unread.start += size;
    this.at = 0;
    this.filled = kept + size;
  }
}

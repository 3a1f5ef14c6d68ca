import { KB } from "../../errors/sizes.ts";
import { type FileRef, type OpenFile, pieceAt, readSome } from "../../fs/file-ref.ts";
import { CR, LF, QUOTE } from "../../kernel/layout.ts";
import type { ReadBuffers } from "../read-buffers.ts";

const BLOCK = 256 * KB;

/** How far each file's lines have been counted, so that increasing offsets need only one pass in total. */
const counted = new WeakMap<FileRef, { offset: number; line: number }>();

/** The line number at an offset. It rereads the file, so that hot loops need not count lines for error messages. */
export async function lineAt(file: OpenFile, wanted: number): Promise<number> {
  const last = counted.get(file.ref);
  const { start = 0, line: firstLine = 1 } = pieceAt(file.ref, wanted) ?? {};
  const isNearer = last && last.offset >= start && last.offset <= wanted;
  let { offset, line } = isNearer ? last : { offset: start, line: firstLine };
  while (offset < wanted) {
    const size = Math.min(BLOCK, wanted - offset);
    // Read one extra byte, to distinguish a lone CR from a CRLF.
    const block = await readSome(file, offset, size + 1);
    for (let at = block.indexOf(LF); at >= 0 && at < size; at = block.indexOf(LF, at + 1)) line++;
    for (let at = block.indexOf(CR); at >= 0 && at < size; at = block.indexOf(CR, at + 1)) {
      if (block[at + 1] !== LF) line++;
    }
    offset += size;
  }
  counted.set(file.ref, { offset, line });
  return line;
}

/** Like `counted`, for `recordAt`. */
const countedRecords = new WeakMap<FileRef, { offset: number; record: number; isInQuotes: boolean }>();

/** Like `lineAt`, where a quoted line break does not count. The file must be quoted as in RFC 4180. */
export async function recordAt(file: OpenFile, wanted: number): Promise<number> {
  const last = countedRecords.get(file.ref);
  let { offset, record, isInQuotes } =
    last && last.offset <= wanted ? last : { offset: 0, record: 1, isInQuotes: false };
  while (offset < wanted) {
    const block = await readSome(file, offset, Math.min(BLOCK, wanted - offset));
    for (const byte of block) {
      if (byte === QUOTE) isInQuotes = !isInQuotes;
      else if (byte === LF && !isInQuotes) record++;
    }
    offset += block.length;
  }
  countedRecords.set(file.ref, { offset, record, isInQuotes });
  return record;
}

/** Counts the lines of a text that passes by and cannot be reread. It uses the buffers only during a call. */
export class PassingLines {
  private breaks = 0;
  private endsInCr = false;
  private readonly buffers: ReadBuffers;

  constructor(buffers: ReadBuffers) {
    this.buffers = buffers;
  }

  add(bytes: Uint8Array): void {
    this.breaks += this.breaksIn(bytes, this.endsInCr);
    if (bytes.length > 0) this.endsInCr = bytes.at(-1) === CR;
  }

  /** The number of the line in which `tail`, the last of the bytes so far, starts. */
  lineAtStartOf(tail: Uint8Array): number {
    return 1 + this.breaks - this.breaksIn(tail, false);
  }

  private breaksIn(bytes: Uint8Array, followsCr: boolean): number {
    const { kernel, window } = this.buffers;
    let breaks = 0;
    for (let at = 0; at < bytes.length; at += BLOCK) {
      const block = bytes.subarray(at, at + BLOCK);
      kernel.bytes.set(block, window.address);
      const isAfterCr = at === 0 ? followsCr : bytes[at - 1] === CR;
      breaks += kernel.loops.countLineBreaks(window.address, window.address + block.length, isAfterCr);
    }
    return breaks;
  }
}

import { isUtf8 } from "node:buffer";
import { DataError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import type { Kernel, Region } from "../../kernel/kernel.ts";
import * as K from "../../kernel/layout.ts";
import type { ByteRange, RowReader } from "../file-format.ts";
import { OVERREAD_BYTES, type ReadBuffers } from "../read-buffers.ts";
import { RowBatch } from "../row-batch.ts";
import { encodingFault, invalidUtf8Offset } from "./encoding.ts";
import { describeRagged, raggedFault, scanFault } from "./faults.ts";
import { lineAt } from "./line-counter.ts";
import type { TextLayout } from "./text-layout.ts";

/** A row with too many fields this close to the top suggests that the first line is not the header. */
const NEAR_TOP_BYTES = 2 * KB;

/** The most quotes that `lastOpeningQuote` examines. */
const QUOTES_TRIED = 64;

/**
 * Finds a quote near the end of `bytes` that must open a field, or returns -1. A quote between a separator and an
 * ordinary character must: as a closing quote it would be a syntax error, which the task for these bytes reports.
 */
function lastOpeningQuote(bytes: Buffer, { delimiter, quotes }: TextLayout): number {
  const isSeparator = (byte: number): boolean => byte === delimiter || byte === K.LF || byte === K.CR;
  for (let at = bytes.length - 1, tries = QUOTES_TRIED; quotes && at > 1 && tries > 0; tries--) {
    at = bytes.lastIndexOf(K.QUOTE, at - 1);
    const next = bytes[at + 1];
    if (isSeparator(bytes[at - 1]) && !isSeparator(next) && next !== K.QUOTE && next !== K.SPACE) return at;
  }
  return -1;
}

/** Reads lines, or rows of delimited fields, with the kernel's scanner. `RowReader` describes the methods. */
export class TextReader implements RowReader {
  readonly file: OpenFile;
  layout: TextLayout;
  readonly index: number;
  rows = 0;
  /** If the batch is a single row of the wrong width, that width. Otherwise 0. */
  raggedFields = 0;
  /** The offsets of the batch's first byte and of the first unread one. */
  batchStart = 0;
  position = 0;
  skippedLines = 0;
  findsLines = true;

  private readonly buffers: ReadBuffers;
  private readonly kernel: Kernel;
  private readonly window: Region;
  /** The window holds the file from `windowStart` to `windowEnd`. */
  private windowStart = 0;
  private windowEnd = 0;
  private end = 0;

  constructor(file: OpenFile, layout: TextLayout, buffers: ReadBuffers) {
    this.file = file;
    this.layout = layout;
    this.buffers = buffers;
    this.kernel = buffers.kernel;
    this.window = buffers.window;
    this.index = buffers.index;
  }

  get batchBytes(): number {
    return this.position - this.batchStart;
  }

  get isBadRow(): boolean {
    return this.raggedFields > 0;
  }

  /** While a file is inspected, it is read under several layouts. */
  seek(start: number, end: number, layout = this.layout): void {
    if (start < this.windowStart || start > this.windowEnd) this.windowStart = this.windowEnd = start;
    this.layout = layout;
    this.position = start;
    this.end = Math.min(end, this.file.size);
    this.skippedLines = start === layout.start ? layout.skippedLines : 0;
  }

  async next(keepsBadRows = false): Promise<boolean> {
    const { results } = this.kernel;
    this.raggedFields = 0;
    this.rows = 0;
    if (this.position >= this.end) return false;
    this.batchStart = this.position;
    const stop = this.scan(this.layout.columns);
    this.rows = results.count;
    this.skippedLines += results.blankRows;
    const needsCheck = this.layout.encoding === "utf8" && !results.isAscii;
    // Return the good rows first. Whatever stopped the scan after them stops the next scan immediately.
    if (this.position === this.batchStart) {
      if (stop === K.STOP_INCOMPLETE) await this.fill();
      else if (stop === K.STOP_RAGGED) {
        this.raggedFields = results.raggedFields;
        this.position = this.offsetOf(results.afterRagged);
      } else throw await this.scanError(stop);
    }
    if (needsCheck && !isUtf8(this.batchText())) {
      const problem = encodingFault(this.layout.remedies.encoding, "windows-1252");
      throw await this.error(this.batchStart + invalidUtf8Offset(this.batchText()), problem);
    }
    if (this.raggedFields && !keepsBadRows) {
      const nearTop = this.batchStart - this.layout.start < NEAR_TOP_BYTES;
      throw await this.error(this.batchStart, raggedFault(this.raggedFields, this.layout, nearTop));
    }
    return true;
  }

  async describeBadRow(): Promise<{ line: number; reason: string; text: string }> {
    const text = this.batchText().toString();
    const reason = describeRagged(this.raggedFields, this.layout);
    return { line: await this.lineAt(this.batchStart), reason, text: text.replace(/\r?\n$|\r$/, "") };
  }

  lineAt(offset: number): Promise<number> {
    return lineAt(this.file, offset);
  }

  prefetch({ start, end }: ByteRange): Promise<void> {
    this.seek(start, end);
    return this.fill();
  }

  async guessRowStart(offset: number): Promise<number> {
    const { layout } = this;
    if (offset <= layout.start) return layout.start;
    this.seek(offset - 1, offset, { ...layout, quotes: false });
    return this.skipRange().finally(() => this.seek(this.position, this.end, layout));
  }

  async findRowStart({ start, end }: ByteRange, startsAtWrongGuess = false): Promise<number> {
    if (start < end && !this.layout.quotes) return this.guessRowStart(end);
    if (!startsAtWrongGuess) {
      this.seek(start, end);
      return this.skipRange();
    }
    // A wrong guess is inside a quoted field. Replace the byte before it with a quote, so the scanner starts in one.
    this.seek(start - 1, end);
    if (this.position === this.windowEnd) await this.fill();
    this.kernel.bytes[this.addressOf(start - 1)] = K.QUOTE;
    return this.skipRange();
  }

  [Symbol.dispose](): void {
    this.file[Symbol.dispose]();
  }

  /**
   * Skips the range, and returns where the first row after it starts. After a quoting error that is unknown, so it
   * returns the end of the file, and the task that reads this range reports the error.
   */
  private async skipRange(): Promise<number> {
    while (this.position < this.end) {
      // Before the first quote, every line feed ends a row.
      const ahead = this.kernel.view(this.addressOf(this.position), Math.min(this.end, this.windowEnd) - this.position);
      const quote = ahead.indexOf(K.QUOTE);
      const opening = quote < 0 ? -1 : lastOpeningQuote(ahead, this.layout);
      this.position += opening >= 0 ? opening : ahead.lastIndexOf(K.LF, quote) + 1;
      const stop = this.scan(K.ANY_COLUMNS);
      if (stop === K.STOP_INCOMPLETE) await this.fill();
      else if (stop !== K.STOP_DONE) return this.file.size;
    }
    return this.position;
  }

  /** Moves the unread bytes to the window's start, and reads more after them. */
  private async fill(): Promise<void> {
    const unread = this.windowEnd - this.position;
    const from = this.addressOf(this.position);
    this.kernel.bytes.copyWithin(this.window.address, from, from + unread);
    const size = this.buffers.makeRoom(unread);
    const wanted = Math.max(this.end - this.windowEnd, unread) + OVERREAD_BYTES;
    const count = Math.min(wanted, size - unread, this.file.size - this.windowEnd);
    await this.file.read(this.kernel.view(this.window.address + unread, count), this.windowEnd);
    this.windowStart = this.position;
    this.windowEnd += count;
  }

  /** The batch's text, valid until the next read. */
  batchText(): Buffer {
    return this.kernel.view(this.addressOf(this.batchStart), this.batchBytes);
  }

  copyBatch(): RowBatch {
    const columns = this.raggedFields || this.layout.columns;
    this.buffers.assertColumnsFit(columns, this.file.name);
    const rows = this.raggedFields ? 1 : this.rows;
    const first = this.index / 4;
    const index = this.kernel.words.slice(first, first + rows * (K.ROW_ENDS + columns));
    const place = { offset: this.batchStart, address: this.addressOf(this.batchStart) };
    return new RowBatch(Buffer.from(this.batchText()), index, rows, columns, place, this.layout.encoding);
  }

  offsetOf(address: number): number {
    return this.windowStart + address - this.window.address;
  }

  private addressOf(offset: number): number {
    return (this.window.address + offset - this.windowStart) | 0;
  }

  private scan(columns: number): number {
    const { delimiter, quotes, padRows, keepsBlank } = this.layout;
    const options =
      (quotes ? K.READ_QUOTES : 0) |
      (padRows ? K.PAD_SHORT : 0) |
      (delimiter === undefined || keepsBlank ? 0 : K.SKIP_BLANK) |
      (this.windowEnd === this.file.size ? K.AT_END_OF_FILE : 0);
    // A limit past the window lets the scanner report an empty window as an incomplete row.
    const limit = this.addressOf(Math.min(this.end, this.windowEnd + 1));
    const stop = this.kernel.loops.scan(
      this.addressOf(this.position),
      limit,
      this.addressOf(this.windowEnd),
      this.index,
      this.index + this.buffers.batchSize,
      delimiter ?? K.LF,
      columns,
      this.buffers.limit.bytes,
      options,
    );
    this.position = this.offsetOf(this.kernel.results.next);
    return stop;
  }

  private scanError(stop: number): Promise<DataError> {
    const quote = this.kernel.results.quote;
    const problem = scanFault(stop, quote !== 0, this.layout, this.buffers.limit);
    return this.error(quote ? this.offsetOf(quote) : this.position, problem);
  }

  private async error(offset: number, problem: string): Promise<DataError> {
    return new DataError(this.file.name, this.findsLines ? await this.lineAt(offset) : undefined, problem);
  }
}

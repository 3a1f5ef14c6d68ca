import { isUtf8 } from "node:buffer";
import { DataError } from "../../errors/errors.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import type { Kernel, Region } from "../../kernel/kernel.ts";
import * as K from "../../kernel/layout.ts";
import { type ByteRange, type RowReader, UNKNOWN_ROW_START } from "../file-format.ts";
import { OVERREAD_BYTES, type ReadBuffers } from "../read-buffers.ts";
import { RowBatch } from "../row-batch.ts";
import { loadDialect } from "./dialect.ts";
import { encodingFault, invalidUtf8Offset } from "./encoding.ts";
import { describeRagged, scanFault, secondTableFault } from "./faults.ts";
import { lineAt, recordAt } from "./line-counter.ts";
import { followsBlankLine } from "./lines-before.ts";
import { raggedFault } from "./ragged-row.ts";
import { linesOf, type TextLayout } from "./text-layout.ts";

/** The most quotes that `lastOpeningQuote` examines. */
const QUOTES_TRIED = 64;

/**
 * Finds a quote near the end of `bytes` that must open a field, or returns -1. A quote between a separator and an
 * ordinary character must: as a closing quote it would be a syntax error, which the task for these bytes reports.
 */
function lastOpeningQuote(bytes: Buffer, { delimiter, quotes, comment, longDelimiter }: TextLayout): number {
  if (comment || longDelimiter) return -1;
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
  /** Where the data ends: before the footer, and before the Ctrl-Z or NULs that end a file, once those are read. */
  private dataEnd: number;
  /** Before this offset, the window's rows have been rewritten and cannot be scanned again. */
  private rewrittenEnd = 0;
  /** The offset of a row that holds the header's names, but is known not to follow a blank line. */
  private checkedRow = -1;

  constructor(file: OpenFile, layout: TextLayout, buffers: ReadBuffers) {
    this.file = file;
    this.layout = layout;
    this.buffers = buffers;
    this.kernel = buffers.kernel;
    this.window = buffers.window;
    this.index = buffers.index;
    this.dataEnd = file.size;
  }

  get batchBytes(): number {
    return this.position - this.batchStart;
  }

  get isBadRow(): boolean {
    return this.raggedFields > 0;
  }

  /** While a file is inspected, it is read under several layouts. */
  seek(start: number, end: number, layout = this.layout): void {
    if (start < Math.max(this.windowStart, this.rewrittenEnd) || start > this.windowEnd)
      this.windowStart = this.windowEnd = this.rewrittenEnd = start;
    this.layout = layout;
    this.position = start;
    this.dataEnd = Math.min(this.dataEnd, layout.footer?.start ?? this.dataEnd);
    this.end = Math.min(end, this.dataEnd);
    this.skippedLines = start === layout.start ? layout.skippedLines + (layout.footer?.lines ?? 0) : 0;
  }

  async next(keepsBadRows = false): Promise<boolean> {
    const { results } = this.kernel;
    this.raggedFields = 0;
    this.rows = 0;
    if (this.position >= this.end) return false;
    this.batchStart = this.position;
    const stop = this.scan(this.layout.columns);
    this.rows = results.count;
    this.skippedLines += results.skippedLines;
    const needsCheck = this.layout.encoding === "utf8" && !results.isAscii;
    // Return the good rows first. Whatever stopped the scan after them stops the next scan immediately.
    if (this.position === this.batchStart) {
      if (stop === K.STOP_INCOMPLETE) await this.fill();
      else if (stop === K.STOP_RAGGED) {
        this.raggedFields = results.raggedFields;
        this.position = this.offsetOf(results.afterRagged);
      } else if (stop === K.STOP_HOLDS_NAMES) await this.assertNoSecondTable();
      else throw await this.scanError(stop);
    }
    if (needsCheck && (this.rows > 0 || this.isBadRow) && !isUtf8(this.batchText())) {
      const problem = encodingFault(this.layout.remedies.encoding, "windows-1252");
      throw await this.error(this.batchStart + invalidUtf8Offset(this.batchText()), problem);
    }
    if (this.isBadRow && !keepsBadRows) throw await this.raggedError();
    if (this.rows > 0) this.rewrite(this.rows, this.layout.columns);
    return true;
  }

  async describeBadRow(): Promise<{ line: number; reason: string; text: string }> {
    const [text, reason] = [this.badRowText(), describeRagged(this.raggedFields, this.layout)];
    return { line: await this.lineAt(this.batchStart), reason, text };
  }

  /** The bad row as it is in the file, without its line end. Call it before `copyBatch`. */
  badRowText(): string {
    const bytes = this.batchText();
    let end = bytes.length;
    if (bytes[end - 1] === K.LF) end--;
    if (bytes[end - 1] === K.CR) end--;
    return bytes.toString(this.layout.encoding, 0, end);
  }

  lineAt(offset: number): Promise<number> {
    // While a sheet is inspected, its layout is not yet known. In a container, only its layout says what it is.
    const isSheet = this.file.ref.otherSheets || this.layout.format === "xlsx";
    return isSheet ? recordAt(this.file, offset) : lineAt(this.file, offset);
  }

  prefetch({ start, end }: ByteRange): Promise<void> {
    this.seek(start, end);
    return this.fill();
  }

  async guessRowStart(offset: number): Promise<number> {
    const { layout } = this;
    if (offset <= layout.start) return layout.start;
    this.seek(offset - 1, offset, linesOf(layout));
    return this.skipRange().finally(() => this.seek(this.position, this.end, layout));
  }

  async findRowStart({ start, end }: ByteRange, startsAtWrongGuess = false): Promise<number> {
    if (start < end && !this.layout.quotes && !this.layout.escapes) return this.guessRowStart(end);
    if (!startsAtWrongGuess) {
      this.seek(start, end);
      return this.skipRange();
    }
    if (this.layout.escapes) return UNKNOWN_ROW_START;
    // Without escapes, a wrong guess is inside a quoted field.
    // Replace the byte before it with a quote, so the scanner starts in one.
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
      if (!this.layout.escapes) this.skipUnscanned();
      const stop = this.scan(K.ANY_COLUMNS);
      if (stop === K.STOP_INCOMPLETE) await this.fill();
      else if (stop !== K.STOP_DONE) return this.file.size;
    }
    return this.position < this.dataEnd ? this.position : this.file.size;
  }

  /** Moves to a later place in the window from which the scanner finds the same row ends. */
  private skipUnscanned(): void {
    // Before the first quote, every line feed ends a row.
    const ahead = this.kernel.view(this.addressOf(this.position), Math.min(this.end, this.windowEnd) - this.position);
    const quote = ahead.indexOf(K.QUOTE);
    const opening = quote < 0 ? -1 : lastOpeningQuote(ahead, this.layout);
    this.position += opening >= 0 ? opening : ahead.lastIndexOf(K.LF, quote) + 1;
  }

  /** Moves the unread bytes to the window's start, and reads more after them. */
  private async fill(): Promise<void> {
    if (this.windowEnd >= this.dataEnd) return;
    const unread = this.windowEnd - this.position;
    const from = this.addressOf(this.position);
    this.kernel.bytes.copyWithin(this.window.address, from, from + unread);
    const size = this.buffers.makeRoom(unread);
    const wanted = Math.max(this.end - this.windowEnd, unread) + OVERREAD_BYTES;
    const count = Math.min(wanted, size - unread, this.dataEnd - this.windowEnd);
    await this.file.read(this.kernel.view(this.window.address + unread, count), this.windowEnd);
    this.windowStart = this.position;
    this.windowEnd += count;
    if (this.windowEnd === this.dataEnd) this.dropEndMarks();
  }

  private dropEndMarks(): void {
    const isEndMark = (byte: number): boolean => byte === 0 || byte === K.CTRL_Z;
    while (this.windowEnd > this.position && isEndMark(this.kernel.bytes[this.addressOf(this.windowEnd - 1)]))
      this.windowEnd--;
    this.dataEnd = this.windowEnd;
    this.end = Math.min(this.end, this.dataEnd);
  }

  /** The batch's text, valid until the next read. */
  batchText(): Buffer {
    return this.kernel.view(this.addressOf(this.batchStart), this.batchBytes);
  }

  copyBatch(): RowBatch {
    const columns = this.raggedFields || this.layout.columns;
    this.buffers.assertColumnsFit(columns, this.file.name);
    const rows = this.raggedFields ? 1 : this.rows;
    if (this.isBadRow) this.rewrite(rows, columns);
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
    let { delimiter, options } = loadDialect(this.kernel, this.layout);
    if (this.windowEnd >= this.dataEnd) options |= K.AT_END_OF_FILE;
    if (this.position === this.checkedRow) options &= ~K.MAY_FOLLOW_BLANK;
    // Where rows end does not depend on that doubt. The task that reads the rows reports it.
    if (columns === K.ANY_COLUMNS) options &= ~K.DOUBT_BACKSLASHES;
    // A limit past the window lets the scanner report an empty window as an incomplete row.
    const limit = this.addressOf(Math.min(this.end, this.windowEnd + 1));
    const stop = this.kernel.loops.scan(
      this.addressOf(this.position),
      limit,
      this.addressOf(this.windowEnd),
      this.index,
      this.index + this.buffers.batchSize,
      delimiter,
      columns,
      this.buffers.limit.bytes,
      options,
    );
    this.position = this.offsetOf(this.kernel.results.next);
    return stop;
  }

  /** Removes the batch's escapes and shortens its long delimiters, if the file has either. */
  private rewrite(rows: number, columns: number): void {
    const { delimiter, options } = loadDialect(this.kernel, this.layout);
    if (!(options & K.NEEDS_REWRITE) || this.rewrittenEnd >= this.position) return;
    this.kernel.loops.rewriteRows(this.index, rows, columns, delimiter, options);
    this.rewrittenEnd = this.position;
  }

  /** The blank line above the next row may be in another batch or split, so it is looked for in the file. */
  private async assertNoSecondTable(): Promise<void> {
    const { file, layout, position } = this;
    if (await followsBlankLine(file, layout, position))
      throw await this.error(position, secondTableFault(await this.lineAt(layout.start - 1), layout));
    this.checkedRow = position;
  }

  private async raggedError(): Promise<DataError> {
    const row = { start: this.batchStart, end: this.position, fields: this.raggedFields, text: this.badRowText() };
    return this.error(row.start, await raggedFault(this, row));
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

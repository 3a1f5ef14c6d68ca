import { isUtf8 } from "node:buffer";
import { DataError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import type { Source } from "../../fs/source.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";
import * as K from "../../kernel/layout.ts";
import type { Layout, RecordLimit } from "../layout.ts";
import { RowBatch } from "../row-batch.ts";
import { encodingFault, invalidUtf8Offset, raggedFault, scanFault } from "./faults.ts";
import { lineAt } from "./line-counter.ts";

/** A range up to this size is read once, though it is first searched for its end and then for its rows. */
export const WINDOW_BYTES = 512 * KB;
/** Read past a range's end, in the hope that its last row ends there. */
const OVERREAD_BYTES = 8 * KB;
/** A batch ends once its index is this large. Small ones suit JavaScript, and large ones the kernel's loops. */
const SMALL_BATCH = 48 * KB;
export const LARGE_BATCH = WINDOW_BYTES;
/** A batch's last row may be the widest, and overshoot by one block of delimiters. */
const INDEX_BYTES = LARGE_BATCH + 4 * (K.ROW_ENDS + K.MAX_COLUMNS + K.SLACK);
/** A long row this close to the first suggests that the first was a title. */
const NEAR_TOP_BYTES = 2 * KB;

/** The search for a sure opening quote gives up after this many others. */
const QUOTES_TRIED = 64;

/**
 * A late quote in `bytes` that is sure to open a field, or -1. One between a separator and an ordinary character
 * is: as a closing quote it would be a fault, which the reader of these bytes reports before any later row counts.
 */
function lastSureOpening(bytes: Buffer, { delimiter, quotes }: Layout): number {
  const isSeparator = (byte: number): boolean => byte === delimiter || byte === K.LF || byte === K.CR;
  for (let at = bytes.length - 1, tries = QUOTES_TRIED; quotes && at > 1 && tries > 0; tries--) {
    at = bytes.lastIndexOf(K.QUOTE, at - 1);
    const next = bytes[at + 1];
    if (isSeparator(bytes[at - 1]) && !isSeparator(next) && next !== K.QUOTE && next !== K.SPACE) return at;
  }
  return -1;
}

/** Reads the rows that start in a range of a file, a batch at a time, into kernel memory. */
export class RowReader {
  /** The address of the batch's row index, laid out as in kernel/layout.ts. */
  readonly index: number;
  /** How many rows the batch has. */
  rows = 0;
  /** If the batch is a single row of the wrong width, that width, and `rows` is 0. Otherwise 0. */
  raggedFields = 0;
  /** The offsets of the batch's first byte and of the first unread one. */
  batchStart = 0;
  position = 0;
  /** Blank lines skipped since `open`. */
  blankLines = 0;
  batchSize = SMALL_BATCH;
  /** An error's line takes reading the file up to it, which a caller that drops errors can spare. */
  findsLines = true;
  source!: Source;
  layout!: Layout;

  private readonly window: Region;
  /** The window holds the file from `windowStart` to `windowEnd`. */
  private windowStart = 0;
  private windowEnd = 0;
  private end = 0;
  readonly kernel: Kernel;
  readonly limit: RecordLimit;

  constructor(kernel: Kernel, limit: RecordLimit) {
    this.kernel = kernel;
    this.limit = limit;
    this.index = kernel.allocate(INDEX_BYTES);
    this.window = new Region(kernel, WINDOW_BYTES + OVERREAD_BYTES);
  }

  /** Turns to the rows that start in [start, end). `start` must be the start of a row. */
  open(source: Source, layout: Layout, start: number, end: number): void {
    if (source !== this.source || start < this.windowStart || start > this.windowEnd) {
      this.windowStart = this.windowEnd = start;
    }
    this.source = source;
    this.layout = layout;
    this.position = start;
    this.end = Math.min(end, source.size);
    this.blankLines = 0;
  }

  /** Reads the next batch, or returns false. A ragged row is an error, unless the caller keeps those. */
  async next(keepRagged = false): Promise<boolean> {
    const { results } = this.kernel;
    this.raggedFields = 0;
    this.rows = 0;
    if (this.position >= this.end) return false;
    this.batchStart = this.position;
    const stop = this.scan(this.layout.columns);
    this.rows = results.count;
    this.blankLines += results.blankRows;
    const needsCheck = this.layout.encoding === "utf8" && !results.isAscii;
    // Good rows come first. Whatever stopped the scan after them will stop the next one at once.
    if (this.position === this.batchStart) {
      if (stop === K.STOP_INCOMPLETE) await this.fill();
      else if (stop === K.STOP_RAGGED) {
        this.raggedFields = results.raggedFields;
        this.position = this.offsetOf(results.afterRagged);
      } else throw await this.scanError(stop);
    }
    if (needsCheck && !isUtf8(this.batchBytes())) {
      const problem = encodingFault(this.layout.remedies.encoding, "windows-1252");
      throw await this.error(this.batchStart + invalidUtf8Offset(this.batchBytes()), problem);
    }
    if (this.raggedFields && !keepRagged) {
      const nearTop = this.batchStart - this.layout.start < NEAR_TOP_BYTES;
      throw await this.error(this.batchStart, raggedFault(this.raggedFields, this.layout, nearTop));
    }
    return true;
  }

  /**
   * Passes over the range, and returns where the first row after it starts. After a fault in the quoting nobody
   * can say, so it returns the end of the file: whoever reads this range then meets the fault.
   */
  async skipRange(): Promise<number> {
    if (!this.layout.quotes && this.position < this.end) this.open(this.source, this.layout, this.end - 1, this.end);
    while (this.position < this.end) {
      // Before the first quote, every line feed ends a row.
      const ahead = this.kernel.view(this.addressOf(this.position), Math.min(this.end, this.windowEnd) - this.position);
      const quote = ahead.indexOf(K.QUOTE);
      const opening = quote < 0 ? -1 : lastSureOpening(ahead, this.layout);
      this.position += opening >= 0 ? opening : ahead.lastIndexOf(K.LF, quote) + 1;
      const stop = this.scan(K.ANY_COLUMNS);
      if (stop === K.STOP_INCOMPLETE) await this.fill();
      else if (stop !== K.STOP_DONE) return this.source.size;
    }
    return this.position;
  }

  /** Moves the unread bytes to the window's start, and reads more behind them. */
  async fill(): Promise<void> {
    const unread = this.windowEnd - this.position;
    const from = this.addressOf(this.position);
    this.kernel.bytes.copyWithin(this.window.address, from, from + unread);
    // Doubling keeps the time linear, although a long row is scanned again after every fill.
    this.window.ensure(Math.min(2 * unread, this.limit.bytes + OVERREAD_BYTES), unread);
    const wanted = Math.max(this.end - this.windowEnd, unread) + OVERREAD_BYTES;
    const count = Math.min(wanted, this.window.size - unread, this.source.size - this.windowEnd);
    await this.source.read(this.kernel.view(this.window.address + unread, count), this.windowEnd);
    this.windowStart = this.position;
    this.windowEnd += count;
  }

  /** The batch's text, valid until the next read. */
  batchBytes(): Buffer {
    return this.kernel.view(this.addressOf(this.batchStart), this.position - this.batchStart);
  }

  /** A copy of the batch that stays valid. */
  copyBatch(): RowBatch {
    const columns = this.raggedFields || this.layout.columns;
    const rows = this.raggedFields ? 1 : this.rows;
    const first = this.index / 4;
    const index = this.kernel.words.slice(first, first + rows * (K.ROW_ENDS + columns));
    const place = { offset: this.batchStart, address: this.addressOf(this.batchStart) };
    return new RowBatch(Buffer.from(this.batchBytes()), index, rows, columns, place, this.layout.encoding);
  }

  /** The file offset of an address in the window. */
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
      (this.windowEnd === this.source.size ? K.AT_END_OF_FILE : 0);
    // A limit past the window lets the scanner report an empty window as an incomplete row.
    const limit = this.addressOf(Math.min(this.end, this.windowEnd + 1));
    const stop = this.kernel.loops.scan(
      this.addressOf(this.position),
      limit,
      this.addressOf(this.windowEnd),
      this.index,
      this.index + this.batchSize,
      delimiter ?? K.LF,
      columns,
      this.limit.bytes,
      options,
    );
    this.position = this.offsetOf(this.kernel.results.next);
    return stop;
  }

  private scanError(stop: number): Promise<DataError> {
    const quote = this.kernel.results.quote;
    const problem = scanFault(stop, quote !== 0, this.layout, this.limit);
    return this.error(quote ? this.offsetOf(quote) : this.position, problem);
  }

  private async error(offset: number, problem: string): Promise<DataError> {
    return new DataError(this.source.name, this.findsLines ? await lineAt(this.source, offset) : undefined, problem);
  }
}

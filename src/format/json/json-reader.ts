import { isUtf8 } from "node:buffer";
import { DataError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import * as J from "../../kernel/json-layout.ts";
import { MAX_COLUMNS, ROW_BEFORE, ROW_ENDS } from "../../kernel/layout.ts";
import type { ByteRange, RowReader } from "../file-format.ts";
import { type ReadBuffers, WINDOW_BYTES } from "../read-buffers.ts";
import { TaggedBatch } from "../tagged-batch.ts";
import { encodingFault, invalidUtf8Offset } from "../text/encoding.ts";
import { tooLongFault } from "../text/faults.ts";
import { lineAt } from "../text/line-counter.ts";
import {
  BROKEN_NAME,
  invalidJson,
  isJson,
  namesTooLong,
  notAnObject,
  type RowFault,
  repeatedField,
  TOO_MANY_FIELDS,
  UNCLOSED_ARRAY,
  UNWRAP_ADVICE,
} from "./faults.ts";
import { type JsonColumns, type JsonLayout, NEW_FIELD } from "./json-layout.ts";
import { LineWindow } from "./line-window.ts";
import { Scanner } from "./scanner.ts";

/** Columns that grow as rows show new fields. */
export interface GrowingColumns extends JsonColumns {
  /** Whether the rows are only checked, which leaves their batches undefined. */
  readonly skipsValues: boolean;
  /** The total size of the fields' names. */
  readonly nameBytes: number;
  add(names: string[]): void;
}

/** Layouts that share their names get one object, so that the scanner need not load it again for each task. */
const columnsByNames = new WeakMap<string[], JsonColumns>();

function columnsOf({ names = [], nestedColumns = 0 }: JsonLayout): JsonColumns {
  const fields = names.length - nestedColumns;
  const split = (): JsonColumns => ({ fields: names.slice(0, fields), paths: names.slice(fields) });
  return columnsByNames.getOrInsertComputed(names, split);
}

/** Reads JSON objects as tagged rows. `RowReader` describes the methods. */
export class JsonReader implements RowReader {
  readonly layout: JsonLayout;
  readonly index: number;
  rows = 0;
  skippedLines = 0;
  findsLines = true;
  /** If set, these replace the layout's columns, and a new field is no error. */
  growing?: GrowingColumns;

  private readonly file: OpenFile;
  private readonly buffers: ReadBuffers;
  private readonly scanner: Scanner;
  private readonly window: LineWindow;
  /** The offsets of the batch's first line, of the first unread one, and of the range's end. */
  private batchStart = 0;
  private position = 0;
  private end = 0;
  /** What is wrong with the batch, if it is one bad row. */
  private fault?: RowFault;

  constructor(file: OpenFile, layout: JsonLayout, buffers: ReadBuffers) {
    this.file = file;
    this.layout = layout;
    this.buffers = buffers;
    this.index = buffers.index;
    this.scanner = Scanner.of(buffers);
    this.window = new LineWindow(file, layout, buffers);
  }

  /** Samples are measured by the bytes in the file, which are more than the texts unless nested values repeat some. */
  get batchBytes(): number {
    const { rows, layout } = this;
    const fileBytes = this.position - this.batchStart;
    if (rows === 0 || !layout.nestedColumns) return fileBytes;
    const words = this.buffers.kernel.words.subarray(this.index / Int32Array.BYTES_PER_ELEMENT);
    return Math.max(fileBytes, words[rows * (ROW_ENDS + layout.columns) - 1] - words[ROW_BEFORE]);
  }

  get isBadRow(): boolean {
    return this.fault !== undefined;
  }

  seek(start: number, end: number): void {
    this.window.moveTo(start);
    this.position = start;
    this.end = Math.min(end, this.window.dataEnd);
    this.skippedLines = 0;
  }

  async next(keepsBadRows = false): Promise<boolean> {
    const { window, scanner } = this;
    this.rows = 0;
    this.fault = undefined;
    if (this.position >= this.end) return false;
    if (this.layout.form === "array" && this.layout.arrayEnd === undefined)
      throw new DataError(this.file.name, undefined, UNCLOSED_ARRAY);
    this.batchStart = this.position;
    if (this.position >= window.linesEnd && !(await window.advance(this.end))) throw await this.tooLong();
    const stop = this.scan();
    this.position = window.offsetOf(scanner.state.next);
    // Return the good rows first. Whatever stopped the scan after them stops the next scan immediately.
    const isStopped = this.position === this.batchStart;
    const text = window.view(this.batchStart, isStopped ? window.lineFeedFrom(this.position) : this.position);
    if (!isUtf8(text)) {
      const problem = encodingFault(this.layout.remedies.encoding, "windows-1252");
      throw await this.error(this.batchStart + invalidUtf8Offset(text), problem);
    }
    this.rows = scanner.state.rows;
    this.skippedLines += scanner.state.blankLines;
    if (isStopped) await this.handleStop(stop, text, keepsBadRows);
    return true;
  }

  copyBatch(): TaggedBatch {
    return TaggedBatch.copyOf(this, this.buffers.kernel);
  }

  async describeBadRow(): Promise<{ line: number; reason: string; text: string }> {
    const { reason, offset } = this.fault as RowFault;
    const line = this.window.view(this.batchStart, this.position - 1).toString();
    const text = this.layout.form === "lines" ? line.replace(/\r$/, "") : line.trim();
    return { line: await this.lineAt(offset), reason, text };
  }

  offsetOf(distance: number): number {
    return this.batchStart + distance;
  }

  lineAt(offset: number): Promise<number> {
    return lineAt(this.file, offset);
  }

  /** Finding a split's end reads only the bytes near it, so there is nothing to share with reading its rows. */
  async prefetch(): Promise<void> {}

  /** The answer is always right. */
  async guessRowStart(offset: number): Promise<number> {
    const { start, rowStarts } = this.layout;
    if (offset <= start) return start;
    return this.window.lineStartFrom(rowStarts?.findLast((known) => known < offset) ?? offset - 1, offset);
  }

  async findRowStart({ start, end }: ByteRange): Promise<number> {
    return start >= end ? start : this.guessRowStart(end);
  }

  [Symbol.dispose](): void {
    this.file[Symbol.dispose]();
  }

  private scan(): number {
    const { scanner, window, layout, growing, position } = this;
    const { state } = scanner;
    scanner.load(growing ?? columnsOf(layout));
    state.keepsRowsWhole = !!layout.keepsRowsWhole;
    state.skipsValues = !!growing?.skipsValues;
    state.allowsBlankLines = layout.form !== "array";
    // After a long line the window may be larger than the distances in a row index can be.
    const limit = Math.min(this.end, window.linesEnd, position + WINDOW_BYTES);
    return scanner.scan(
      this.buffers,
      window.addressOf(position),
      window.addressOf(limit),
      window.addressOf(window.linesEnd),
    );
  }

  /** Deals with the line that the scanner could not read. */
  private async handleStop(stop: number, line: Buffer, keepsBadRows: boolean): Promise<void> {
    if (stop === J.JSON_TOO_LONG || line.length > this.buffers.limit.bytes) throw await this.tooLong();
    const rowStart = this.position + Math.max(0, line.indexOf(J.OPEN_BRACE));
    const fault = stop === J.JSON_NEW_FIELD ? await this.addFields(rowStart) : this.faultOf(stop, rowStart);
    if (!fault) return;
    // Where rows span lines, invalid syntax leaves it unknown where the next one starts.
    const canGoOn = this.layout.form === "lines" || isJson(line.toString());
    if (!keepsBadRows || !canGoOn) {
      const { badRows } = this.layout.remedies;
      const remedy = canGoOn && badRows ? `${fault.remedy}, or ${badRows}` : fault.remedy;
      throw await this.error(fault.offset, `${fault.reason}; ${remedy}`);
    }
    this.fault = fault;
    this.position += line.length + 1;
  }

  /** Adds the new fields of a row, so that the next scan can read it, unless it has one of them twice. */
  private async addFields(offset: number): Promise<RowFault | undefined> {
    const { growing } = this;
    const names = this.scanner.memberNames();
    const seen = new Set<string>();
    const repeated = names.find((name) => seen.size === seen.add(name).size);
    if (repeated !== undefined) return { ...repeatedField(repeated), offset };
    if (!growing) {
      const known = new Set(columnsOf(this.layout).fields);
      const name = quote(names.find((other) => !known.has(other)) as string);
      const problem = `the field ${name} was not there when the file was first read; run again once it is complete`;
      // A sample's columns often end here, and then nobody needs the line.
      throw Object.assign(new DataError(this.file.name, undefined, problem), { code: NEW_FIELD });
    }
    growing.add(names);
    if (growing.fields.length + growing.paths.length > MAX_COLUMNS) throw await this.error(offset, TOO_MANY_FIELDS);
    // The names are the table's header, which is a record too.
    const { limit } = this.buffers;
    if (growing.nameBytes > limit.bytes) throw await this.error(offset, namesTooLong(limit));
    return undefined;
  }

  private faultOf(stop: number, rowStart: number): RowFault {
    const { scanner, window, layout } = this;
    const { faultAt } = scanner.state;
    if (stop === J.JSON_BROKEN_NAME) return { ...BROKEN_NAME, offset: rowStart };
    if (stop === J.JSON_REPEATED_FIELD) return { ...repeatedField(scanner.nameAt(faultAt)), offset: rowStart };
    const offset = window.offsetOf(faultAt);
    const rest = window.view(offset, window.linesEnd);
    if (stop === J.JSON_NOT_OBJECT) return { ...notAnObject(rest, layout), offset };
    return { ...invalidJson(window.view(this.position, offset).toString(), rest, offset, layout), offset };
  }

  private tooLong(): Promise<DataError> {
    const isFirst = this.position === this.layout.start && this.layout.form !== "array";
    return this.error(this.position, tooLongFault(this.buffers.limit) + (isFirst ? UNWRAP_ADVICE : ""));
  }

  private async error(offset: number, problem: string): Promise<DataError> {
    return new DataError(this.file.name, this.findsLines ? await this.lineAt(offset) : undefined, problem);
  }
}

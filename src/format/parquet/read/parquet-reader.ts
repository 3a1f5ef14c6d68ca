import { DataError } from "../../../errors/errors.ts";
import { quote } from "../../../errors/wording.ts";
import type { OpenFile } from "../../../fs/file-ref.ts";
import type { Kernel } from "../../../kernel/kernel.ts";
import { ROW_DISTANCE_SHIFT, ROW_ENDS } from "../../../kernel/layout.ts";
import type { ByteRange, RowReader } from "../../file-format.ts";
import { type ReadBuffers, WINDOW_BYTES } from "../../read-buffers.ts";
import type { RowBatch } from "../../row-batch.ts";
import { TaggedBatch } from "../../tagged-batch.ts";
import { tooLongFault } from "../../text/faults.ts";
import { ParquetFault } from "./faults.ts";
import { readRowGroup } from "./footer.ts";
import { GroupReader } from "./group-reader.ts";
import { PageMemory } from "./page-memory.ts";
import { groupAt, type ParquetLayout, type RowGroupPlace, rowNumberAt, rowStartFrom } from "./parquet-layout.ts";

/** A batch ends once it has this much text, which leaves the window room for the last row. */
const BATCH_BYTES = WINDOW_BYTES / 2;
/** A row's distance from the first of its batch is below this. */
const FARTHEST_ROW = 2 ** (31 - ROW_DISTANCE_SHIFT);

/**
 * What a thread's readers share. The row group that was read last stays open, so that a later split or sample of it
 * goes on from there and unpacks no page again.
 */
interface SharedState {
  memory: PageMemory;
  open?: { place: RowGroupPlace; columns: string; group: GroupReader };
}

const states = new WeakMap<Kernel, SharedState>();

export class ParquetReader implements RowReader {
  readonly layout: ParquetLayout;
  readonly index: number;
  rows = 0;
  batchBytes = 0;
  readonly isBadRow = false;
  readonly skippedLines = 0;
  findsLines = true;
  private readonly file: OpenFile;
  private readonly buffers: ReadBuffers;
  private readonly shared: SharedState;
  private columns: number[];
  private columnsKey = "all";
  /** The offsets of the batch's first row, of the row after the batch, and of the range's end. */
  private batchStart = 0;
  private position = 0;
  private end = 0;

  constructor(file: OpenFile, layout: ParquetLayout, buffers: ReadBuffers) {
    this.file = file;
    this.layout = layout;
    this.buffers = buffers;
    this.index = buffers.index;
    this.shared = states.getOrInsertComputed(buffers.kernel, (kernel) => ({ memory: new PageMemory(kernel) }));
    this.columns = [...layout.names.keys()];
  }

  get batchSpan(): number {
    return this.position - this.batchStart;
  }

  select(columns: readonly number[]): void {
    this.columns = [...new Set(columns)].sort((a, b) => a - b);
    this.columnsKey = this.columns.join();
  }

  seek(start: number, end: number): void {
    this.position = start;
    this.end = Math.min(end, this.layout.end);
  }

  async next(): Promise<boolean> {
    this.rows = 0;
    this.batchBytes = 0;
    this.batchStart = this.position;
    if (this.position >= this.end) return false;
    const place = groupAt(this.layout, this.position);
    const row = (this.position - place.start) / place.rowBytes;
    let group: GroupReader | undefined;
    try {
      group = await this.openGroup(place, row);
      if (group.row < row) await group.skipTo(this.file, row);
      await this.readBatch(group, place);
    } catch (error) {
      this.shared.open = undefined;
      if (!(error instanceof ParquetFault)) throw error;
      const column = group?.faultyColumn === undefined ? "" : `, column ${quote(group.faultyColumn)}`;
      const number = place.firstRow + (group?.faultyRow ?? row) + 1;
      throw new DataError(this.file.name, number, `in this row${column}: ${error.message}`);
    }
    this.position += this.rows * place.rowBytes;
    return true;
  }

  copyBatch(): RowBatch {
    return TaggedBatch.copyOf(this, this.buffers.kernel);
  }

  describeBadRow(): never {
    throw new Error("a Parquet file has no rows of the wrong width");
  }

  offsetOf(distance: number): number {
    return this.batchStart + distance;
  }

  async lineAt(offset: number): Promise<number> {
    return rowNumberAt(this.layout, offset) + 1;
  }

  async prefetch(): Promise<void> {}

  async guessRowStart(offset: number): Promise<number> {
    return rowStartFrom(this.layout, offset);
  }

  async findRowStart({ start, end }: ByteRange): Promise<number> {
    return Math.max(start, rowStartFrom(this.layout, end));
  }

  [Symbol.dispose](): void {
    this.file[Symbol.dispose]();
  }

  /** A reader of the group that has not yet passed `row`. */
  private async openGroup(place: RowGroupPlace, row: number): Promise<GroupReader> {
    const { shared, layout, columnsKey } = this;
    const { open } = shared;
    if (open?.place === place && open.columns === columnsKey && open.group.row <= row) return open.group;
    shared.open = undefined;
    const { chunks } = await readRowGroup(this.file, place.metadata);
    shared.memory.reset(layout.pageBytes);
    const group = new GroupReader(layout, place, chunks, this.columns, shared.memory);
    shared.open = { place, columns: columnsKey, group };
    return group;
  }

  private async readBatch(group: GroupReader, place: RowGroupPlace): Promise<void> {
    const { window, batchSize, limit } = this.buffers;
    const largestWindow = Math.max(WINDOW_BYTES, limit.bytes);
    const { assembly } = group;
    const indexBytes = Int32Array.BYTES_PER_ELEMENT * (ROW_ENDS + this.layout.columns);
    const span = Math.min(this.end, place.end, this.position + FARTHEST_ROW) - this.position;
    const wanted = Math.min(Math.ceil(span / place.rowBytes), Math.ceil(batchSize / indexBytes));
    while (this.rows < wanted && this.batchBytes < BATCH_BYTES) {
      const filled = await group.fill(this.file);
      assembly.out = window.address + this.batchBytes;
      assembly.enough = window.address + BATCH_BYTES;
      // The kernel does not check the room for nulls.
      assembly.limit = window.address + Math.min(window.size, largestWindow) - this.layout.columns;
      const rows = group.assemble(this.index + this.rows * indexBytes, this.rows, Math.min(filled, wanted - this.rows));
      this.rows += rows;
      this.batchBytes = assembly.out - window.address;
      if (rows > 0) continue;
      if (this.rows > 0) return;
      if (window.size >= largestWindow)
        throw new DataError(this.file.name, place.firstRow + group.row + 1, tooLongFault(limit));
      window.ensure(window.size + 1);
    }
  }
}

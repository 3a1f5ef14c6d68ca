import { ColumnTexts } from "#kernel-binary";
import { EnvironmentError } from "../../../errors/errors.ts";
import { formatSize } from "../../../errors/sizes.ts";
import { type Kernel, Region } from "../../../kernel/kernel.ts";
import { COLUMN_GAP, SPARE_TAGS } from "../../../kernel/parquet-write-layout.ts";
import type { EncodedBlock, RowBlock, TableSpec } from "../../table-output.ts";
import { type Shape, shapeOf } from "../shape.ts";
import { ChunkEncoder, type ChunkSummary, type LeafTexts } from "./column-chunk.ts";
import { PageWriter } from "./pages.ts";
import { schemaOf } from "./schema.ts";
import { Shredder } from "./shredder.ts";

/** What the footer says of a row group. It is kept as JSON, which takes less memory than arrays do. */
export type GroupSummary = [rows: number, ...chunks: ChunkSummary[]];

export type ParquetTable = Pick<TableSpec, "columns" | "blockBytes" | "footerBytes">;

/** Rows are split a strip at a time, which stays in the processor's cache while each column passes over it. */
const STRIP_FIELDS = 2048;
const LEAST_STRIP_ROWS = 32;
const WORD_BYTES = 4;
/** A buffer that moves leaves its old pages resident, so the large ones start at this many times a block's size. */
const USUAL_GROWTH = 2;

function holdsEmptyTexts(shape: Shape): boolean {
  return shape.is === "leaf" && (shape.kind.is === "string" || shape.kind.is === "binary");
}

/** Turns blocks of tagged rows into row groups. */
export class RowGroupEncoder {
  private readonly kernel: Kernel;
  private readonly shapes: Shape[];
  private readonly columns: ColumnTexts[];
  private readonly stripRows: number;
  private readonly index: number;
  private readonly texts: Region;
  private readonly pages: PageWriter;
  private readonly chunks: ChunkEncoder;
  private readonly shredder: Shredder;
  private readonly footerLimit: number;
  private footerBytes = 0;

  constructor({ columns, blockBytes = 0, footerBytes = Number.POSITIVE_INFINITY }: ParquetTable, kernel: Kernel) {
    this.kernel = kernel;
    this.footerLimit = footerBytes;
    this.shapes = schemaOf(columns).map(shapeOf);
    const first = kernel.allocate(columns.length * ColumnTexts.BYTES);
    this.columns = this.shapes.map((shape, at) =>
      Object.assign(new ColumnTexts(kernel, first + at * ColumnTexts.BYTES), {
        emptyIsNull: !holdsEmptyTexts(shape),
      }),
    );
    this.stripRows = Math.max(LEAST_STRIP_ROWS, Math.floor(STRIP_FIELDS / columns.length));
    this.index = kernel.allocate((this.stripRows * columns.length + SPARE_TAGS) * WORD_BYTES);
    const usualBytes = blockBytes * USUAL_GROWTH;
    this.texts = new Region(kernel, 0, usualBytes);
    this.pages = new PageWriter(kernel, usualBytes);
    this.chunks = new ChunkEncoder(kernel, this.pages);
    this.shredder = new Shredder(kernel, usualBytes);
  }

  encode(block: RowBlock): EncodedBlock & { summary: string } {
    const group: GroupSummary = [block.rows];
    this.pages.clear();
    for (const [at, column] of this.split(block).entries()) {
      const shape = this.shapes[at];
      const held = shape.is === "leaf" ? [column] : this.shredder.shred(shape, column);
      for (const [place, leaf] of shape.leaves.entries()) group.push(this.chunks.encode(leaf, held[place]));
    }
    const summary = JSON.stringify(group);
    this.footerBytes += summary.length;
    if (this.footerBytes > this.footerLimit) {
      const problem = `the Parquet footer would take over ${formatSize(this.footerLimit)}`;
      throw new EnvironmentError(`${problem}; raise --memory, which makes fewer row groups, or write fewer columns`);
    }
    return { bytes: this.pages.bytes, summary };
  }

  private split(block: RowBlock): LeafTexts[] {
    const { columns, texts, kernel } = this;
    const { rows } = block;
    for (const column of columns) column.end = 0;
    this.forEachStrip(block, kernel.loops.measureColumns);
    const bytes = columns.reduce((total, { end }) => total + end + rows + 2 * COLUMN_GAP, 0);
    texts.ensure(bytes);

    let next = texts.address;
    const places = columns.map((column) => {
      const [definitions, start] = [next, next + rows + COLUMN_GAP];
      next = start + column.end + COLUMN_GAP;
      column.levels = definitions;
      column.end = start;
      column.nulls = 0;
      kernel.bytes.fill(1, definitions, definitions + rows);
      return { definitions, start };
    });
    this.forEachStrip(block, kernel.loops.splitColumns);
    return places.map(({ definitions, start }, at) => {
      const { end, nulls } = columns[at];
      return { texts: { start, end, count: rows - nulls }, entries: rows, definitions, repetitions: 0 };
    });
  }

  private forEachStrip({ start, end, rows }: RowBlock, loop: Kernel["loops"]["splitColumns"]): void {
    const { kernel, columns, index, stripRows } = this;
    for (let [at, left] = [start, rows]; left > 0; left -= stripRows) {
      const strip = Math.min(left, stripRows);
      kernel.loops.indexTags(at, end, index, strip * columns.length);
      loop(columns[0].address, columns.length, index, strip);
      at = kernel.words[index / WORD_BYTES + strip * columns.length];
    }
  }
}

// Reads some columns of one row group, from front to back, as tagged rows.
import type { SchemaElement } from "hyparquet";
import { ColumnPart, Entries, RowAssembly } from "#kernel-binary";
import { clamp, KB } from "../../../errors/sizes.ts";
import type { OpenFile } from "../../../fs/file-ref.ts";
import * as P from "../../../kernel/parquet-read-layout.ts";
import { type Leaf, NODE_KINDS, type Shape, shapeOf } from "../shape.ts";
import { damaged, ParquetFault } from "./faults.ts";
import type { Chunk } from "./footer.ts";
import { LeafReader, type LeafSettings } from "./leaf-reader.ts";
import { LARGEST_PART } from "./page-decoder.ts";
import type { PageMemory } from "./page-memory.ts";
import type { ParquetLayout, RowGroupPlace } from "./parquet-layout.ts";

/** The entries that all leaves together decode at once. With fewer, a wide file's many small parts cost more than their values. */
const ENTRIES_AT_ONCE = 256 * KB;
const SMALLEST_PART = 32;
/** The memory that the reader must have for each of those entries, and for each byte that it reads ahead. */
const MEMORY_PER_ENTRY = 512;
const MEMORY_PER_AHEAD_BYTE = 32;
const MOST_AHEAD = 64 * KB;
/** A dictionary is held as text if it is no larger than this many parts, nor than its leaf's share of MOST_SPELT. */
const SPELT_PARTS = 16;
const MOST_SPELT = 1024 * KB;

function childrenOf(shape: Shape): Shape[] {
  if (shape.is === "struct") return shape.fields;
  if (shape.is === "map") return [shape.key, shape.value];
  return shape.is === "list" ? [shape.item] : [];
}

/** Links nodes as siblings, and returns the address of the first, or 0. */
function link(nodes: ColumnPart[]): number {
  return nodes.reduceRight((next, node) => Object.assign(node, { sibling: next }).address, 0);
}

function invalidValue(leaves: Leaf[]): ParquetFault {
  const problems = new Set(
    leaves.flatMap(({ kind: { is }, element }) => {
      if (is === "timestamp" && element.type_length) return ["a timestamp that is over 100 billion years away"];
      if (is === "string") return ["text that is not valid UTF-8"];
      if (is === "time") return ["a time that is not within a day"];
      return is === "decimal" ? [`a decimal that is empty or over ${P.LONGEST_DECIMAL} bytes`] : [];
    }),
  );
  return new ParquetFault(`it holds ${[...problems].join(" or ")}; correct the value, or leave the column out`);
}

export class GroupReader {
  /** The row that is read next, from 0 within the group. */
  row = 0;
  /** The row and the column that a fault is in. */
  faultyRow = 0;
  faultyColumn?: string;
  readonly assembly: RowAssembly;
  private readonly rows: number;
  private readonly memory: PageMemory;
  private readonly readers: LeafReader[] = [];
  /** The columns of the file that are read, by their nodes' addresses. */
  private readonly shapes = new Map<number, Shape>();

  /** `columns` are in ascending order. */
  constructor(layout: ParquetLayout, place: RowGroupPlace, chunks: Chunk[], columns: number[], memory: PageMemory) {
    this.memory = memory;
    this.rows = (place.end - place.start) / place.rowBytes;
    const shapes = columns.map((column) => {
      const type = layout.types[column];
      return typeof type === "object" ? shapeOf(type.parquet as SchemaElement[]) : undefined;
    });
    const leafCount = shapes.reduce((count, shape) => count + (shape?.leaves.length ?? 1), 0);
    const settings = this.settingsFor(leafCount);
    const leaves = memory.allocateZeros(leafCount * Entries.BYTES);
    let nextLeaf = leaves.start;
    const nodes = columns.map((column, at) => {
      const source = layout.sources[column];
      const node =
        "partition" in source
          ? this.constantNode(layout.partitions[source.partition], nextLeaf)
          : this.columnNode(shapes[at] as Shape, nextLeaf, (leaf) => chunks[source.firstLeaf + leaf], settings);
      node.nullsBefore = column - (columns[at - 1] ?? -1) - 1;
      nextLeaf = node.leavesEnd;
      return node;
    });
    this.assembly = memory.create(RowAssembly, {
      columns: link(nodes),
      nullsAfter: layout.columns - (columns.at(-1) ?? -1) - 1,
      leaves: leaves.start,
      leavesEnd: leaves.end,
      rowBytes: place.rowBytes,
    });
  }

  async skipTo(file: OpenFile, row: number): Promise<void> {
    for (const reader of this.readers) {
      this.blame(reader, row);
      await reader.skip(file, row - this.row);
    }
    this.row = row;
  }

  /** Decodes some rows of every leaf, and returns how many all of them hold. */
  async fill(file: OpenFile): Promise<number> {
    let rows = this.rows - this.row;
    for (const reader of this.readers) {
      try {
        while (!reader.fill()) await reader.readPage(file);
      } catch (error) {
        this.blame(reader, this.row + reader.rows);
        throw error;
      }
      rows = Math.min(rows, reader.rows);
    }
    return rows;
  }

  /**
   * Appends up to `rows` filled rows to a batch that has `first`, and returns how many. It stops early at the bounds
   * in `assembly`. `index` is where the first one's index goes.
   */
  assemble(index: number, first: number, rows: number): number {
    const { assembly, readers } = this;
    const done = this.memory.kernel.loops.assembleRows(assembly.address, index, first, rows);
    if (assembly.fault === P.FAULT_NO_ROOM) return done > 0 ? this.assemble(index, first, done) : 0;
    if (assembly.fault !== P.FAULT_NONE) throw this.assemblyFault(this.row + done);
    for (const reader of readers) reader.advance(done);
    this.row += done;
    const unfinished = this.row === this.rows && readers.find((reader) => !reader.isFinished);
    if (!unfinished) return done;
    this.blame(unfinished, this.row - 1);
    throw damaged("a column has more rows than its row group");
  }

  private blame({ leaf }: LeafReader, row: number): void {
    this.faultyRow = row;
    this.faultyColumn = leaf.path[0];
  }

  private assemblyFault(row: number): ParquetFault {
    const { fault, faultyColumn } = this.assembly;
    const { leaves } = this.shapes.get(faultyColumn) as Shape;
    this.faultyRow = row;
    this.faultyColumn = leaves[0].path[0];
    if (fault === P.FAULT_INVALID_VALUE) return invalidValue(leaves);
    return damaged(fault === P.FAULT_NULL_KEY ? "a map has a null key" : "the parts of a nested value disagree");
  }

  private settingsFor(leafCount: number): LeafSettings {
    const { memory } = this;
    const entries = Math.min(ENTRIES_AT_ONCE, memory.limit / MEMORY_PER_ENTRY);
    const partEntries = clamp(Math.floor(entries / leafCount), SMALLEST_PART, LARGEST_PART);
    return {
      memory,
      scratch: memory.allocate(LARGEST_PART * P.LEVEL_BYTES).start,
      partEntries,
      mostSpelt: Math.min(SPELT_PARTS * partEntries, MOST_SPELT / leafCount),
      aheadBytes: Math.min(MOST_AHEAD, Math.floor(memory.limit / MEMORY_PER_AHEAD_BYTE / leafCount)),
    };
  }

  private columnNode(
    shape: Shape,
    leaves: number,
    chunkOf: (leaf: number) => Chunk,
    settings: LeafSettings,
  ): ColumnPart {
    shape.leaves.forEach((leaf, at) => {
      const entries = new Entries(this.memory.kernel, leaves + at * Entries.BYTES);
      this.readers.push(new LeafReader(leaf, chunkOf(at), entries, settings));
    });
    const node = this.nodeOf(shape, leaves);
    this.shapes.set(node.address, shape);
    return node;
  }

  /** `leaves` is the address of the first leaf's `Entries`. */
  private nodeOf(shape: Shape, leaves: number): ColumnPart {
    const { definition, repetition, isOptional } = shape;
    let nextLeaf = leaves;
    const children = childrenOf(shape).map((child, at) => {
      const node = this.nodeOf(child, nextLeaf);
      nextLeaf = node.leavesEnd;
      if (shape.is !== "struct") return node;
      const { start, end } = this.memory.store(Buffer.from(`${JSON.stringify(shape.names[at])}:`));
      return Object.assign(node, { label: start, labelSize: end - start });
    });
    const leavesEnd = leaves + shape.leaves.length * Entries.BYTES;
    const levels = { definition, repetition, isOptional };
    return this.memory.create(ColumnPart, {
      kind: NODE_KINDS[shape.is],
      ...levels,
      leaves,
      leavesEnd,
      child: link(children),
    });
  }

  private constantNode(value: string | null, leaves: number): ColumnPart {
    const { memory } = this;
    const { start, end } = memory.store(Buffer.from(value ?? ""));
    const cell = Int32Array.of(
      start,
      ((end - start) << P.CELL_SIZE_SHIFT) | (value === null ? P.CELL_NULL : P.CELL_STRING),
    );
    new Entries(memory.kernel, leaves).cells = memory.store(new Uint8Array(cell.buffer)).start;
    return memory.create(ColumnPart, {
      kind: NODE_KINDS.leaf,
      leaves,
      leavesEnd: leaves + Entries.BYTES,
      isConstant: true,
    });
  }
}

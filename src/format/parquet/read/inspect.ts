// Makes a Parquet file's layout from its footer, and checks all that later code relies on.
import type { SchemaElement } from "hyparquet";
import { DataError } from "../../../errors/errors.ts";
import { clamp, MB } from "../../../errors/sizes.ts";
import { quote, withCommas } from "../../../errors/wording.ts";
import type { OpenFile } from "../../../fs/file-ref.ts";
import { MAX_COLUMNS, TAGGED } from "../../../kernel/layout.ts";
import type { ReadBuffers } from "../../read-buffers.ts";
import { type Leaf, shapeOf } from "../shape.ts";
import { damaged, isWithin, ParquetFault, unsupported } from "./faults.ts";
import { type Chunk, type Footer, type RowGroup, readFooter } from "./footer.ts";
import type { ColumnSource, ParquetLayout, RowGroupPlace } from "./parquet-layout.ts";
import { partitionsOf } from "./partitions.ts";
import { usualTextBytes } from "./spelling.ts";

const DEEPEST_NESTING = 200;
const GREATEST_SCALE = 300;
/** Keeps offsets small, whatever sizes a footer claims. */
const LONGEST_ESTIMATE = 16 * MB;
const DEFAULT_PAGE_BYTES = 256 * MB;

/** Divides the elements below the root among the columns. */
function columnsOf([root, ...elements]: SchemaElement[]): SchemaElement[][] {
  const columns: SchemaElement[][] = [];
  /** For each group around the next element, how many children it still lacks. */
  const open = [root?.num_children ?? 0];
  for (const element of elements) {
    const children = element.num_children ?? 0;
    const isValid = typeof element.name === "string" && isWithin(children, elements.length);
    if (!isValid || !(open[open.length - 1]-- > 0)) throw damaged("its schema is malformed");
    if (open.length === 1) columns.push([]);
    columns[columns.length - 1].push(element);
    if (open.push(children) > DEEPEST_NESTING) throw unsupported(`over ${DEEPEST_NESTING} levels of nesting`);
    while (open.length > 1 && open.at(-1) === 0) open.pop();
  }
  if (open.length > 1 || open[0] !== 0) throw damaged("its schema is malformed");
  if (columns.length === 0) throw new ParquetFault("the file has no columns");
  return columns;
}

function assertReadable({ element: { type, type_length: length = 0 }, kind, path }: Leaf): void {
  const hasWidth = type !== "FIXED_LEN_BYTE_ARRAY" || (isWithin(length, Number.MAX_SAFE_INTEGER) && length > 0);
  const hasUnit = !("digits" in kind) || kind.digits > 0;
  if (!type || !hasWidth || !hasUnit) throw damaged(`${quote(path.join("."))} has no valid type`);
  if (kind.is === "decimal" && !isWithin(kind.scale, GREATEST_SCALE)) {
    throw unsupported(`a decimal whose scale is not from 0 to ${GREATEST_SCALE}`);
  }
}

function fits(chunk: Chunk, leaf: Leaf, rows: number): boolean {
  return chunk.type === leaf.element.type && (leaf.repetition > 0 ? chunk.entries >= rows : chunk.entries === rows);
}

function estimateRowBytes({ rows, chunks }: RowGroup, leaves: Leaf[]): number {
  const bytes = leaves.reduce((total, leaf, at) => {
    const { entries, valueBytes } = chunks[at];
    const label = leaf.path.length > 1 ? leaf.element.name.length : 0;
    return total + entries * (1 + label) + (entries * usualTextBytes(leaf) || valueBytes);
  }, 0);
  return clamp(Math.ceil(bytes / rows), leaves.length, LONGEST_ESTIMATE);
}

function placeRowGroups({ rowGroups }: Footer, leaves: Leaf[]): RowGroupPlace[] {
  const places: RowGroupPlace[] = [];
  let [firstRow, start] = [0, 0];
  for (const [group, metadata] of rowGroups) {
    const { rows, chunks } = group;
    if (rows === 0) continue;
    if (chunks.length !== leaves.length || !leaves.every((leaf, at) => fits(chunks[at], leaf, rows))) {
      throw damaged(`the row group from row ${withCommas(firstRow + 1)} does not fit its schema or its row count`);
    }
    const rowBytes = estimateRowBytes(group, leaves);
    const end = start + rows * rowBytes;
    if (!Number.isSafeInteger(end)) throw damaged("it claims more rows than any file has");
    places.push({ start, end, firstRow, rowBytes, metadata });
    [firstRow, start] = [firstRow + rows, end];
  }
  return places;
}

/** What files with the same schema and the same partitions' names have in common. */
interface Table {
  key: string;
  leaves: Leaf[];
  columns: Pick<ParquetLayout, "names" | "types" | "sources">;
}

/** A folder may have thousands of files. Sharing the last one's table saves time, and memory in every thread. */
const lastTables = new WeakMap<ReadBuffers, Table>();

function tableOf(key: string, schema: SchemaElement[], partitionNames: string[]): Table {
  const columns = columnsOf(schema);
  const leaves: Leaf[] = [];
  const sources = columns.map((column): ColumnSource => {
    const firstLeaf = leaves.length;
    for (const leaf of shapeOf(column).leaves) leaves.push(leaf);
    return { firstLeaf };
  });
  leaves.forEach(assertReadable);
  const names = columns.map(([{ name }]) => name);
  const types: ParquetLayout["types"] = columns.map((parquet) => ({ parquet }));
  partitionNames.forEach((name, partition) => {
    // Some writers keep the column in the files too, where it has its type.
    if (names.includes(name)) return;
    names.push(name);
    types.push("string");
    sources.push({ partition });
  });
  if (names.length > MAX_COLUMNS) throw unsupported(`over ${withCommas(MAX_COLUMNS)} columns`);
  return { key, leaves, columns: { names, types, sources } };
}

async function layoutOf(file: OpenFile, buffers: ReadBuffers): Promise<ParquetLayout> {
  const { pageBytes = DEFAULT_PAGE_BYTES } = buffers.limit;
  const footer = await readFooter(file, pageBytes);
  const partitions = partitionsOf(file.ref.subfolders ?? []);
  const partitionNames = [...partitions.keys()];
  const key = JSON.stringify([footer.schema, partitionNames]);
  const last = lastTables.get(buffers);
  const table = last?.key === key ? last : tableOf(key, footer.schema, partitionNames);
  lastTables.set(buffers, table);
  const groups = placeRowGroups(footer, table.leaves);
  return {
    format: "parquet",
    encoding: "utf8",
    delimiter: TAGGED,
    ...table.columns,
    columns: table.columns.names.length,
    partitions: [...partitions.values()],
    start: 0,
    end: groups.at(-1)?.end ?? 0,
    skippedLines: 0,
    groups,
    pageBytes,
  };
}

export async function inspectParquet(file: OpenFile, buffers: ReadBuffers): Promise<ParquetLayout> {
  try {
    return await layoutOf(file, buffers);
  } catch (error) {
    throw error instanceof ParquetFault ? new DataError(file.name, undefined, error.message) : error;
  }
}

// Finds out what one side's files hold: their columns, and which of those are the key.

import { DataError } from "../../errors/errors.ts";
import { plural, quote } from "../../errors/wording.ts";
import { type ColumnType, commonType, isAlwaysNull, isBinary } from "../../format/column-type.ts";
import { ColumnFinder, looseName } from "../../format/columns.ts";
import { endOf, type InputFile, type Layout, type ReadOptions, type Remedies } from "../../format/file-format.ts";
import { assertSomeHeader, INPUT_FORMATS, openReader } from "../../format/formats.ts";
import type { ReadBuffers } from "../../format/read-buffers.ts";
import { inspectOpened, type SeekableFile } from "../../format/seekable-file.ts";
import { sheetAdvice } from "../../format/xlsx/sheet-advice.ts";
import { type OpenFile, readSome } from "../../fs/file-ref.ts";
import { MAX_COLUMNS, TAGGED } from "../../kernel/layout.ts";
import { type JoinOptions, SIDE_NAMES, type SideName } from "../options.ts";
import type { SideRequest } from "./request.ts";

export interface SideFile extends InputFile {
  /** The total size of the side's earlier files. Adding a row's offset in this file gives its offset in the side. */
  origin: number;
  /** The index in this file of each of the side's columns. Undefined if the order is the same. */
  columnOrder?: number[];
}

export interface Side {
  files: SideFile[];
  bytes: number;
  /** Set if the side is read once, in pieces: a rough guess at its size. `files` and `bytes` then describe its head. */
  expectedBytes?: number;
  hasHeader: boolean;
  names: string[];
  /** Indexes into `names`. */
  keys: number[];
  /** The columns' types, if they are not all strings. */
  types?: ColumnType[];
  /** The columns whose type comes from `--type`. */
  declared?: number[];
  /** These three are as in its first file's layout. */
  nestedColumns?: number;
  format: string;
  delimiter?: number;
}

interface KnownLayout {
  head: Buffer;
  layout: Layout;
}

function remediesFor(side: SideName): Remedies {
  const setAside = "set bad rows aside with --bad-rows FILE";
  return {
    encoding: `--${side}-encoding ENCODING, which is --encoding for this side alone`,
    delimiter: `--${side}-delimiter, or -d for both files`,
    skip: `--${side}-skip N, or --skip for both files`,
    sheet: `--${side}-sheet NAME`,
    json: `--${side}-format jsonl`,
    noHeader: `--${side}-no-header, or --no-header for both files`,
    header: `--${side}-header or --${side}-no-header (--header or --no-header for both files)`,
    quotes: `--${side}-no-quotes, or --no-quotes for both files`,
    keepQuotes: `--${side}-quotes, or --quotes for both files`,
    footer: `--${side}-skip-footer COUNT, or --skip-footer for both files`,
    comment: `--${side}-comment CHAR, or --comment for both files`,
    escape: `--${side}-escape backslash, or --escape backslash for both files`,
    rowNames: `--${side}-row-names, or --row-names for both files`,
    shortRow: `fill short rows with --pad-rows, or ${setAside}`,
    longRow: `quote a field that holds the delimiter, or ${setAside}`,
    badRows: setAside,
  };
}

/** The size of both sides, as far as it is known. */
export function expectedTotal(sides: Side[]): number {
  return sides.reduce((total, side) => total + (side.expectedBytes ?? side.bytes), 0);
}

export function totalBytes(files: SideFile[]): number {
  return files.reduce((total, file) => total + endOf(file), 0);
}

function hasRows(file: InputFile): boolean {
  return file.layout.start < endOf(file);
}

/** The index of each of `names` in a later file, or undefined if nothing moves. Duplicate names are paired in order. */
function matchColumns(names: string[], first: string, file: InputFile): number[] | undefined {
  const { ref, layout } = file;
  const own = layout.names as string[];
  if (own === names) return undefined;
  if (own.length === names.length && own.every((name, column) => name === names[column])) return undefined;
  const unused = new Set(own.keys());
  const finder = new ColumnFinder(ref.name, own);
  const mismatch = (problem: string): DataError =>
    new DataError(
      ref.name,
      layout.delimiter === TAGGED ? undefined : layout.skippedLines + 1,
      `${problem}; files of one side need the same columns, in any order`,
    );
  const order = names.map((name) => {
    const column = [...finder.matches(name), ...finder.matches(looseName(name))].find((match) => unused.delete(match));
    if (column === undefined) throw mismatch(`has no column ${quote(name)}, which ${first} has`);
    return column;
  });
  // Without rows, nothing showed that a delimiter at the end of the header adds no column.
  if (!hasRows(file) && own.at(-1) === "") unused.delete(own.length - 1);
  for (const column of unused) throw mismatch(`has a column ${quote(own[column])}, which ${first} lacks`);
  return order;
}

async function assertWidth(
  file: InputFile,
  columns: number,
  first: string,
  buffers: ReadBuffers,
  padRows?: boolean,
): Promise<void> {
  const { ref, layout } = file;
  if (layout.columns === 0 || (padRows && layout.columns < columns)) layout.columns = columns;
  if (layout.columns === columns) return;
  using reader = await openReader(file, buffers);
  const line = await reader.lineAt(layout.start);
  throw new DataError(
    ref.name,
    line,
    `${plural(layout.columns, "field")} where ${first} has ${columns}; files of one side need the same columns`,
  );
}

/** Whether a file has the layout of an earlier one, which began with `head`. */
async function hasLayout(file: OpenFile, { head, layout }: KnownLayout, buffers: ReadBuffers): Promise<boolean> {
  if (!head.equals(await readSome(file, 0, head.length))) return false;
  const reader = await INPUT_FORMATS[layout.format].open(file, layout, buffers);
  reader.seek(layout.start, layout.start + 1);
  try {
    while (await reader.next(true)) if (reader.isBadRow) return false;
  } catch (error) {
    // The task that reads the file reports it.
    if (!(error instanceof DataError)) throw error;
  }
  return true;
}

async function inspectFiles(
  buffers: ReadBuffers,
  opened: SeekableFile[],
  side: number,
  options: ReadOptions,
): Promise<SideFile[]> {
  const files: SideFile[] = [];
  let origin = 0;
  // A side may have thousands of files that begin with the same header.
  let known: KnownLayout | undefined;
  async function inspect(file: OpenFile, format: string): Promise<Layout> {
    if (known?.layout.format === format && (await hasLayout(file, known, buffers))) return known.layout;
    const layout = await INPUT_FORMATS[format].inspect(file, buffers, options);
    if (layout.isReusable && opened.length > 1) known = { head: await readSome(file, 0, layout.start), layout };
    return layout;
  }
  for (const one of opened) {
    const { ref, format } = one;
    const layout = await inspectOpened(one, (file) => inspect(file, format));
    files.push({ ref, layout, input: side, origin });
    origin += endOf({ ref, layout });
  }
  return files;
}

/** A file without rows has a say only if no file has any. */
function typesOf(files: SideFile[], names: string[]): ColumnType[] | undefined {
  if (!files.some(({ layout }) => layout.types)) return undefined;
  const filled = files.some(hasRows) ? files.filter(hasRows) : files;
  return names.map((name, column) => {
    const types = filled.map(({ layout, columnOrder }) => layout.types?.[columnOrder?.[column] ?? column]);
    // The same bytes would be base64 in some rows and plain text in others.
    const places = [types.findIndex(isBinary), types.findIndex((type) => !isBinary(type) && !isAlwaysNull(type))];
    if (places.includes(-1)) return commonType(types);
    const [binary, other] = places.map((at) => filled[at].ref.name);
    throw new DataError(
      binary,
      undefined,
      `its column ${quote(name)} is binary, but not in ${other}; give it one type in all files of a side`,
    );
  });
}

export function inspectSide(
  buffers: ReadBuffers,
  opened: SeekableFile[],
  request: SideRequest,
  { padRows }: JoinOptions,
): Promise<SideFile[]> {
  const options = {
    ...request,
    encoding: "utf8" as const,
    knownColumns: request.keys,
    padRows,
    remedies: remediesFor(request.name),
  };
  return inspectFiles(buffers, opened, SIDE_NAMES.indexOf(request.name), options);
}

export async function readSide(
  buffers: ReadBuffers,
  files: SideFile[],
  request: SideRequest,
  { padRows }: JoinOptions,
): Promise<Side> {
  const remedies = remediesFor(request.name);
  assertSomeHeader(files);
  const bytes = totalBytes(files);
  const { ref, layout } = files.find(hasRows) ?? files.find((file) => file.layout.columns > 0) ?? files[0];
  // A side without a single row is as wide as its keys need.
  const positions = request.keys.map((key) => Number(/\d+/.exec(key)?.[0] ?? 1));
  const width = layout.columns || Math.min(MAX_COLUMNS, Math.max(1, ...positions));
  const names = layout.names ?? Array.from({ length: width }, (_, column) => `column${column + 1}`);
  const finder = new ColumnFinder(ref.name, names);
  const advice =
    layout.columnAdvice ??
    (layout.names && layout.delimiter !== TAGGED && request.skip === undefined
      ? `; if there are lines above the header, use ${remedies.skip}`
      : "");
  const keys = request.keys.map((key) => finder.findByNameOrPosition(key, sheetAdvice(ref, remedies) + advice));

  for (const file of files) {
    if (file.layout.emptyFault) continue;
    if (layout.names) file.columnOrder = matchColumns(names, ref.name, file);
    else await assertWidth(file, width, ref.name, buffers, padRows);
  }
  const { format, delimiter, nestedColumns } = layout;
  return {
    files,
    bytes,
    hasHeader: !!layout.names,
    names,
    keys,
    types: typesOf(files, names),
    format,
    delimiter,
    nestedColumns,
  };
}

// Finds out what one side's files hold: their columns, and which of those are the key.
import { DataError, UsageError } from "../../errors/errors.ts";
import { plural, quote } from "../../errors/wording.ts";
import { ColumnFinder, looseName } from "../../format/columns.ts";
import { csvLayout } from "../../format/csv/csv-layout.ts";
import type { OpenedFile } from "../../format/input-opener.ts";
import type { InputFile, Layout, Remedies } from "../../format/layout.ts";
import { lineAt } from "../../format/text/line-counter.ts";
import { textLayout } from "../../format/text/text-layout.ts";
import type { RowReader } from "../../format/text/text-reader.ts";
import { readSome, type Source, withSource } from "../../fs/source.ts";
import { LF, MAX_COLUMNS } from "../../kernel/layout.ts";
import type { JoinOptions } from "../options.ts";
import { SIDE_NAMES, type SideName, type SideRequest } from "./request.ts";

export interface SideFile extends InputFile {
  /** The bytes of the side's earlier files, which makes a row's offset its place in the whole side. */
  origin: number;
  /** Where each of the side's columns is in this file, if not in its own place. */
  columnOrder?: number[];
}

export interface Side {
  files: SideFile[];
  bytes: number;
  hasHeader: boolean;
  names: string[];
  /** Indexes into `names`. */
  keys: number[];
  delimiter: number;
}

function remediesFor(side: SideName): Remedies {
  const setAside = "set bad rows aside with --bad-rows FILE";
  return {
    encoding: `--${side}-encoding ENCODING, or --encoding for both files`,
    delimiter: `--${side}-delimiter, or -d for both files`,
    skip: `--${side}-skip N, or --skip for both files`,
    header: `--${side}-no-header, or --no-header for both files`,
    quotes: "--no-quotes",
    shortRow: `fill short rows with --pad-rows, or ${setAside}`,
    longRow: `quote a field that holds the delimiter, or ${setAside}`,
  };
}

function isNumber(key: string): boolean {
  return /^\s*\d+\s*$/.test(key);
}

/** The column that a name or a position from 1 stands for. A name wins. */
export function columnOf(finder: ColumnFinder, key: string, advice = ""): number {
  const isPosition = isNumber(key) && finder.matches(key).length === 0;
  return isPosition && Number(key) >= 1 && Number(key) <= finder.names.length
    ? Number(key) - 1
    : finder.find(key, advice);
}

async function firstLine(reader: RowReader, source: Source, layout: Layout): Promise<string> {
  reader.open(source, { ...layout, columns: 0, padRows: false }, layout.start, source.size);
  while ((await reader.next(true)) && !reader.raggedFields);
  return reader.raggedFields ? reader.batchBytes().toString().trimEnd() : "";
}

async function layOut(reader: RowReader, source: Source, request: SideRequest, options: JoinOptions): Promise<Layout> {
  const { name, keys, header, delimiter } = request;
  const text = await textLayout(source, "utf8", remediesFor(name));
  const read = (hasHeader: boolean, named: string[], skip = request.skip): Promise<Layout> =>
    csvLayout(reader, source, text, {
      delimiter,
      skip,
      quotes: !options.noQuotes,
      padRows: !!options.padRows,
      header: hasHeader,
      named,
    });
  const named = keys.filter((key) => !isNumber(key));
  if (header !== undefined || named.length > 0 || keys.length === 0) return read(header ?? true, named);

  // All keys are numbers. One that cannot be a position, such as a year, is a name; otherwise nobody can tell.
  // This look refuses no title, since such a name may yet show the header below it.
  const bare = await read(false, [], request.skip ?? 0);
  const beyond = keys.filter((key) => Number(key) > bare.columns);
  if (beyond.length > 0) return read(true, beyond);
  const question = `is its first line, ${quote(await firstLine(reader, source, bare))}, a header?`;
  const answers = `say --${name}-header or --${name}-no-header (--header or --no-header for both files)`;
  throw new UsageError(`${source.name}: the keys are positions, so ${question}\n${answers}`);
}

/** Where each of `names` is among a later file's. Names that repeat are paired in order. */
function lineUp(names: string[], first: string, { ref, layout }: InputFile): number[] | undefined {
  const own = layout.names as string[];
  if (own.length === names.length && own.every((name, column) => name === names[column])) return undefined;
  const unused = new Set(own.keys());
  const finder = new ColumnFinder(ref.name, own);
  const mismatch = (problem: string): DataError =>
    new DataError(
      ref.name,
      layout.skippedLines + 1,
      `${problem}; files of one side need the same columns, in any order`,
    );
  const order = names.map((name) => {
    const column = [...finder.matches(name), ...finder.matches(looseName(name))].find((match) => unused.delete(match));
    if (column === undefined) throw mismatch(`has no column ${quote(name)}, which ${first} has`);
    return column;
  });
  for (const column of unused) throw mismatch(`has a column ${quote(own[column])}, which ${first} lacks`);
  return order;
}

async function assertWidth(file: InputFile, columns: number, first: string): Promise<void> {
  const { ref, layout } = file;
  if (layout.columns === 0 || (layout.padRows && layout.columns < columns)) layout.columns = columns;
  if (layout.columns === columns) return;
  const line = await withSource(ref, (source) => lineAt(source, layout.start));
  throw new DataError(
    ref.name,
    line,
    `${plural(layout.columns, "field")} where ${first} has ${columns}; files of one side need the same columns`,
  );
}

export async function readSide(
  reader: RowReader,
  opened: OpenedFile[],
  request: SideRequest,
  options: JoinOptions,
): Promise<Side> {
  const files: SideFile[] = [];
  let bytes = 0;
  let known: { top: Buffer; layout: Layout } | undefined;
  for (const { ref } of opened) {
    // Files that begin with the same header are laid out alike, and a side may have thousands.
    const layout = await withSource(ref, async (source) => {
      if (known?.top.equals(await readSome(source, 0, known.top.length))) return known.layout;
      const own = await layOut(reader, source, request, options);
      const top = opened.length > 1 && own.names ? await readSome(source, 0, own.start) : undefined;
      if (top?.at(-1) === LF) known = { top, layout: own };
      return own;
    });
    files.push({ ref, layout, input: SIDE_NAMES.indexOf(request.name), origin: bytes });
    bytes += ref.size;
  }
  const { ref, layout } = files.find((file) => file.layout.columns > 0) ?? files[0];
  // A side without a single row is as wide as its keys need.
  const positions = request.keys.map((key) => Number(/\d+/.exec(key)?.[0] ?? 1));
  const width = layout.columns || Math.min(MAX_COLUMNS, Math.max(1, ...positions));
  const names = layout.names ?? Array.from({ length: width }, (_, column) => `column${column + 1}`);
  const finder = new ColumnFinder(ref.name, names);
  const advice = layout.names && layout.skippedLines === 0 ? `; if titles come first, use ${layout.remedies.skip}` : "";
  const keys = request.keys.map((key) => columnOf(finder, key, advice));

  for (const file of files) {
    if (layout.names) file.columnOrder = lineUp(names, ref.name, file);
    else await assertWidth(file, width, ref.name);
  }
  return { files, bytes, hasHeader: !!layout.names, names, keys, delimiter: layout.delimiter as number };
}

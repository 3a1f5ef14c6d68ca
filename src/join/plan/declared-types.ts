// Applies `--type` to the columns of the sides.
import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { ColumnType } from "../../format/column-type.ts";
import { ColumnFinder } from "../../format/columns.ts";
import { endOf } from "../../format/file-format.ts";
import { openReader } from "../../format/formats.ts";
import { TYPE_NAMES, typeNamed } from "../../format/parquet/write/named-type.ts";
import { hasZone } from "../../format/parquet/write/parse-time.ts";
import type { ReadBuffers } from "../../format/read-buffers.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { ColumnTypes, Pair } from "../options.ts";
import { outputColumns } from "./output-columns.ts";
import type { Request } from "./request.ts";
import type { Side } from "./side.ts";

/** A timestamp's first value is sought in this many batches. */
const SAMPLED_BATCHES = 16;

function parseDeclaration(text: string): [column: string, type: ColumnType] {
  const equals = text.lastIndexOf("=");
  const type = equals > 0 ? typeNamed(text.slice(equals + 1)) : undefined;
  if (type) return [text.slice(0, equals), type];
  throw new UsageError(`--type takes COLUMN=TYPE, not ${quote(text)}; a type is ${TYPE_NAMES}`);
}

function declarationsIn(types: ColumnTypes): string[] {
  if (typeof types !== "object" || Array.isArray(types)) return [types].flat().map(String);
  return Object.entries(types).map(([column, type]) => `${column}=${type}`);
}

/** Whether a column's first value has a zone. A later value that differs is an error, so this changes no row. */
async function startsWithZone({ files }: Side, column: number, buffers: ReadBuffers): Promise<boolean> {
  const file = files.find((each) => each.layout.start < endOf(each));
  if (!file) return false;
  using reader = await openReader(file, buffers);
  for (let batches = 0; batches < SAMPLED_BATCHES && (await reader.next(true)); batches++) {
    if (reader.rows === 0) continue;
    const batch = reader.copyBatch();
    for (let row = 0; row < batch.rows; row++) {
      const text = batch.field(row, file.columnOrder?.[column] ?? column).trim();
      if (/^[+-]?\d{4}/.test(text)) return hasZone(text);
    }
  }
  return false;
}

function declare(side: Side, column: number, type: ColumnType): void {
  side.types ??= side.names.map(() => "string");
  side.types[column] = type;
  side.declared = [...(side.declared ?? []), column];
}

/** Columns are named as in the output. */
export async function declareTypes(request: Request, sides: Pair<Side>, buffers: ReadBuffers): Promise<void> {
  const columns = outputColumns(request, sides);
  const finder = new ColumnFinder(
    "--type: the output",
    columns.map(({ name }) => name),
  );
  for (const [given, named] of declarationsIn(request.options.type ?? []).map(parseDeclaration)) {
    const { side, column, name } = columns[finder.findByNameOrPosition(given)];
    if (side === undefined) throw new UsageError(`--type cannot convert ${quote(name)}, which is the --indicator`);
    if (sides[side].declared?.includes(column)) throw new UsageError(`--type names ${quote(name)} twice; drop one`);
    const isZoned = named === "timestamp" && (await startsWithZone(sides[side], column, buffers));
    const type = isZoned ? (typeNamed("timestamptz") as ColumnType) : named;
    declare(sides[side], column, type);
    // A row from the right alone carries its key in the left key columns.
    const part = side === LEFT ? sides[LEFT].keys.indexOf(column) : -1;
    if (part >= 0 && (request.kind === "right" || request.kind === "full"))
      declare(sides[RIGHT], sides[RIGHT].keys[part], type);
  }
}

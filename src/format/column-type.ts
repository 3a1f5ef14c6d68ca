import type { SchemaElement } from "hyparquet";
import { valueKindOf } from "./parquet/value-kind.ts";

/** The types that a user can give a column, or that a format without a schema can find in one. */
export const PLAIN_TYPES = ["string", "integer", "double", "decimal", "boolean", "date", "timestamp"] as const;
export type PlainType = (typeof PLAIN_TYPES)[number];

/**
 * What a column's texts stand for. It is JSON. A column from Parquet has its part of that file's schema, as a list of
 * the schema's elements in their order in the file, so that it can be written again with the same type.
 */
export type ColumnType = PlainType | { parquet: object[] };

/** A text that is equal for types that hold the same values, whatever their writers called them. */
function signatureOf(type: ColumnType): string {
  if (typeof type === "string") return type;
  const [{ name, field_id, repetition_type, ...top }, ...inner] = type.parquet as SchemaElement[];
  const isRepeated = repetition_type === "REPEATED";
  const kind = valueKindOf({ name, ...top });
  // These two kinds each cover several types.
  const isVague = isRepeated || inner.length > 0 || kind.is === "string" || kind.is === "binary";
  return JSON.stringify(isVague ? [isRepeated, top, inner] : [kind, top.type, top.type_length]);
}

export function isBinary(type: ColumnType | undefined): boolean {
  const top = typeof type === "object" && (type.parquet[0] as SchemaElement);
  return !!top && !top.num_children && valueKindOf(top).is === "binary";
}

/** Arrow and pandas give this type to a column that has only nulls, whatever it holds in other files. */
export function isAlwaysNull(type: ColumnType | undefined): boolean {
  return typeof type === "object" && (type.parquet[0] as SchemaElement).logical_type?.type === "NULL";
}

function fitsInteger(type: ColumnType): boolean {
  if (typeof type === "string") return type === "integer";
  const [top] = type.parquet as SchemaElement[];
  const kind = valueKindOf(top);
  return top.repetition_type !== "REPEATED" && kind.is === "integer" && (kind.isSigned || kind.bits < 64);
}

/** The type of a column that has values of all these types. Every value has a text, so a string holds any of them. */
export function commonType(given: readonly (ColumnType | undefined)[]): ColumnType {
  const types = [...new Set(given)].filter((type) => !isAlwaysNull(type)).map((type) => type ?? "string");
  const first = types[0] ?? given[0] ?? "string";
  if (types.length < 2 || new Set(types.map(signatureOf)).size === 1) return first;
  return types.every(fitsInteger) ? "integer" : "string";
}

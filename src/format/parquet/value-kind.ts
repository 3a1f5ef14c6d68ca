// What the values of a Parquet column stand for, which decides their text. Reading and writing share this table.
import type { ConvertedType, LogicalType, SchemaElement, TimeUnit } from "hyparquet";

/** The comments give examples of each kind's text. A fraction of a second has no trailing zeros. */
export type ValueKind =
  /** true */
  | { is: "boolean" }
  /** -12 */
  | { is: "integer"; bits: number; isSigned: boolean }
  /** 1.5, 1e+21, -0, NaN, -Infinity: as JavaScript spells the fewest digits that read back the same at this width. */
  | { is: "float"; bits: 16 | 32 | 64 }
  /** -0.50 */
  | { is: "decimal"; precision: number; scale: number }
  /** 2026-01-31, +012345-01-31, -000001-01-31 */
  | { is: "date" }
  /** 23:59:00, 23:59:00.25Z. `digits` is how many a unit takes after the point. */
  | { is: "time"; digits: number; isUtc: boolean }
  /** 2026-01-31T23:59:00, 2026-01-31T23:59:00.25Z. INT96 is one, of nanoseconds and a Julian day. */
  | { is: "timestamp"; digits: number; isUtc: boolean }
  /** P14M3DT0.5S: always months, days and seconds. */
  | { is: "interval" }
  /** 123e4567-e89b-12d3-a456-426614174000 */
  | { is: "uuid" }
  /** The text itself. Enums and JSON documents are strings too. */
  | { is: "string" }
  /** Base64 with padding. Every unknown kind of byte array is binary. */
  | { is: "binary" };

const UNIT_DIGITS: Record<TimeUnit, number> = { MILLIS: 3, MICROS: 6, NANOS: 9 };

/** The logical type that an older annotation stands for. */
function fromConverted(converted: ConvertedType, { precision = 0, scale = 0 }: SchemaElement): LogicalType | undefined {
  const [type, detail] = converted.split("_");
  if (type === "INT" || type === "UINT") return { type: "INTEGER", bitWidth: Number(detail), isSigned: type === "INT" };
  if (type === "TIME" || type === "TIMESTAMP") return { type, unit: detail as TimeUnit, isAdjustedToUTC: true };
  if (type === "DECIMAL") return { type, precision, scale };
  if (type === "UTF8") return { type: "STRING" };
  if (type === "ENUM" || type === "JSON" || type === "DATE" || type === "INTERVAL") return { type };
}

function annotationOf(element: SchemaElement): LogicalType | undefined {
  const { logical_type: logical, converted_type: converted } = element;
  return logical?.type ? logical : converted && fromConverted(converted, element);
}

function clockOf(logical: { unit: TimeUnit; isAdjustedToUTC: boolean }): { digits: number; isUtc: boolean } {
  return { digits: UNIT_DIGITS[logical.unit], isUtc: logical.isAdjustedToUTC };
}

/** The kind of a leaf of a schema. An annotation that does not suit the stored type is ignored. */
export function valueKindOf(element: SchemaElement): ValueKind {
  const { type, type_length: length } = element;
  if (type === "BOOLEAN") return { is: "boolean" };
  if (type === "FLOAT" || type === "DOUBLE") return { is: "float", bits: type === "FLOAT" ? 32 : 64 };
  if (type === "INT96") return { is: "timestamp", digits: UNIT_DIGITS.NANOS, isUtc: false };
  const logical = annotationOf(element);
  if (logical?.type === "DECIMAL") return { is: "decimal", precision: logical.precision, scale: logical.scale ?? 0 };
  const holdsTimestamp = type === "INT64" || (type === "FIXED_LEN_BYTE_ARRAY" && length === 12);
  if (logical?.type === "TIMESTAMP" && holdsTimestamp) return { is: "timestamp", ...clockOf(logical) };
  if (type === "INT32" || type === "INT64") {
    if (logical?.type === "INTEGER") return { is: "integer", bits: logical.bitWidth, isSigned: logical.isSigned };
    if (logical?.type === "DATE" && type === "INT32") return { is: "date" };
    if (logical?.type === "TIME") return { is: "time", ...clockOf(logical) };
    return { is: "integer", bits: type === "INT32" ? 32 : 64, isSigned: true };
  }
  if (logical?.type === "STRING" || logical?.type === "ENUM" || logical?.type === "JSON") return { is: "string" };
  if (type === "FIXED_LEN_BYTE_ARRAY") {
    if (logical?.type === "UUID" && length === 16) return { is: "uuid" };
    if (logical?.type === "INTERVAL" && length === 12) return { is: "interval" };
    if (logical?.type === "FLOAT16" && length === 2) return { is: "float", bits: 16 };
  }
  return { is: "binary" };
}

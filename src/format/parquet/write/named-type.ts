// The types that users name, in `--type` and in `ParquetOutputFormat`.
import { type ColumnType, PLAIN_TYPES } from "../../column-type.ts";
import { type Leaf, shapeOf } from "../shape.ts";
import { decimalStorage, elementsOf, MOST_PRECISION, timestampStorage, typeStoredAs } from "./schema.ts";

export const TYPE_NAMES =
  "integer, double, decimal, decimal(DIGITS,SCALE), boolean, date, timestamp, timestamptz or string";

const DECIMAL = /^decimal\( *(\d+) *, *(\d+) *\)$/;

export function typeNamed(name: string): ColumnType | undefined {
  const spelt = name.trim().toLowerCase();
  if (spelt === "timestamptz") return typeStoredAs(timestampStorage(true));
  const [, precision, scale] = (DECIMAL.exec(spelt) ?? []).map(Number);
  if (precision >= 1 && precision <= MOST_PRECISION && scale <= precision)
    return typeStoredAs(decimalStorage(precision, scale));
  return PLAIN_TYPES.find((plain) => plain === spelt);
}

/** `type` must not be nested. */
export function leafOf(type: ColumnType): Leaf {
  return shapeOf(elementsOf({ name: "", type })) as Leaf;
}

/** Completes "... is not". */
export function describeValues({ kind }: Leaf): string {
  switch (kind.is) {
    case "integer":
      return "a whole number of at most 64 bits";
    case "float":
      return "a number";
    case "decimal":
      return `a number with at most ${kind.precision - kind.scale} digits before the point and ${kind.scale} after it, as decimal(${kind.precision},${kind.scale}) holds`;
    case "boolean":
      return "true or false (or t, f, yes, no, y, n, 1 or 0)";
    case "date":
      return "a date such as 2026-01-31";
    case "timestamp":
      return kind.isUtc
        ? "a time with a zone, such as 2026-01-31T23:59:00Z, in whole microseconds"
        : "a time without a zone, such as 2026-01-31T23:59:00, in whole microseconds (timestamptz takes zones)";
    default:
      return kind.is === "binary" ? "a Uint8Array" : "a string";
  }
}

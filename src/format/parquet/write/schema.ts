// The Parquet schema that a table is written with.
import type { SchemaElement } from "hyparquet";
import type { ColumnType, PlainType } from "../../column-type.ts";
import type { Column } from "../../table-output.ts";

type Storage = Omit<SchemaElement, "name">;

/** The most digits that readers commonly accept in a decimal. */
export const MOST_PRECISION = 38;
const USUAL_SCALE = 9;
/** The most digits that INT32 and INT64 hold. */
const INT32_PRECISION = 9;
const INT64_PRECISION = 18;
const WIDE_DECIMAL_BYTES = 16;

export function decimalStorage(precision: number, scale: number): Storage {
  const stored: Storage =
    precision > INT64_PRECISION
      ? { type: "FIXED_LEN_BYTE_ARRAY", type_length: WIDE_DECIMAL_BYTES }
      : { type: precision > INT32_PRECISION ? "INT64" : "INT32" };
  return {
    ...stored,
    converted_type: "DECIMAL",
    precision,
    scale,
    logical_type: { type: "DECIMAL", precision, scale },
  };
}

export function timestampStorage(isAdjustedToUTC: boolean): Storage {
  const logical = { type: "TIMESTAMP", unit: "MICROS", isAdjustedToUTC } as const;
  return { type: "INT64", converted_type: "TIMESTAMP_MICROS", logical_type: logical };
}

const PLAIN_STORAGE: Record<PlainType, Storage> = {
  string: { type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } },
  integer: { type: "INT64" },
  double: { type: "DOUBLE" },
  decimal: decimalStorage(MOST_PRECISION, USUAL_SCALE),
  boolean: { type: "BOOLEAN" },
  date: { type: "INT32", converted_type: "DATE", logical_type: { type: "DATE" } },
  timestamp: timestampStorage(false),
};

export function typeStoredAs(storage: Storage): ColumnType {
  return { parquet: [{ name: "", repetition_type: "OPTIONAL", ...storage }] };
}

/** The elements of a list around those of its item. */
export function listAround(name: string, item: SchemaElement[]): SchemaElement[] {
  return [
    { name, repetition_type: "OPTIONAL", num_children: 1, converted_type: "LIST", logical_type: { type: "LIST" } },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    ...item,
  ];
}

/** A column's part of the schema. Every column may be null, as the absent side of an outer join is. */
export function elementsOf({ name, type }: Column): SchemaElement[] {
  const given = typeof type === "string" ? [PLAIN_STORAGE[type]] : type.parquet;
  // Two inputs may use one field id for different columns.
  const [top, ...inner] = (given as SchemaElement[]).map(({ field_id, ...element }) => element);
  const isBareList = top.repetition_type === "REPEATED";
  const topName = isBareList ? "element" : name;
  // In an old kind of list, this name says that the repeated field is itself the item.
  if (inner[0]?.name === `${top.name}_tuple` && inner[0].repetition_type === "REPEATED")
    inner[0].name = `${topName}_tuple`;
  const elements: SchemaElement[] = [
    { ...top, name: topName, repetition_type: isBareList ? "REQUIRED" : "OPTIONAL" },
    ...inner,
  ];
  return isBareList ? listAround(name, elements) : elements;
}

/** Most readers refuse a name that repeats, so the later columns become `name_2`, `name_3` and so on. */
function withUniqueNames(columns: Column[]): Column[] {
  const given = new Set(columns.map(({ name }) => name));
  const lastNumbers = new Map<string, number>();
  return columns.map(({ name, type }) => {
    let number = (lastNumbers.get(name) ?? 0) + 1;
    while (number > 1 && given.has(`${name}_${number}`)) number++;
    lastNumbers.set(name, number);
    return { name: number > 1 ? `${name}_${number}` : name, type };
  });
}

/** The elements of each column. */
export function schemaOf(columns: Column[]): SchemaElement[][] {
  return withUniqueNames(columns).map(elementsOf);
}

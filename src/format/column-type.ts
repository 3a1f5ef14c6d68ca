/** The types that a user can give a column, or that a format without a schema can find in one. */
export const PLAIN_TYPES = ["string", "integer", "double", "decimal", "boolean", "date", "timestamp"] as const;
export type PlainType = (typeof PLAIN_TYPES)[number];

/**
 * What a column's texts stand for. It is JSON. A column from Parquet has its part of that file's schema, as a list of
 * the schema's elements in their order in the file, so that it can be written again with the same type.
 */
export type ColumnType = PlainType | { parquet: object[] };

/** The type of a column that has values of all these types. Every value has a text, so a string holds any of them. */
export function commonType([first = "string", ...others]: readonly (ColumnType | undefined)[]): ColumnType {
  const spelt = JSON.stringify(first);
  return others.every((type = "string") => type === first || JSON.stringify(type) === spelt) ? first : "string";
}

import type { ColumnType } from "../column-type.ts";
import type { Layout, Remedies } from "../file-format.ts";

/** The code of the error for a row with a field that its layout lacks. */
export const NEW_FIELD = "MRJOIN_NEW_FIELD";

export interface JsonLayout extends Layout {
  /** A row is a line, an element of one array, or one of several objects that each span lines. */
  form: "lines" | "array" | "objects";
  /** The offset after the bracket that closes the array, if one does. */
  arrayEnd?: number;
  /** Unless rows are lines, nothing nearby shows where one starts. These offsets are known to start rows. */
  rowStarts?: number[];
  /** Each row is one value, which holds its whole object. */
  keepsRowsWhole?: boolean;
  remedies: Remedies;
}

/** The columns that JSON rows are read as. */
export interface JsonColumns {
  /** Every field that a row may have. */
  fields: string[];
  /** Nested values that become further columns, such as `user.id`. */
  paths: string[];
  types?: ColumnType[];
}

/** The parts of a layout that describe these columns. */
export function withColumns({ fields, paths, types }: JsonColumns): Partial<Layout> {
  return { columns: fields.length + paths.length, names: [...fields, ...paths], nestedColumns: paths.length, types };
}

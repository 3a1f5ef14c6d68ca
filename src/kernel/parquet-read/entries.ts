/**
 * What has been decoded of one leaf of a schema. An entry is a cell and two levels. It stands for a value, or for
 * a null or an empty list at or above the leaf.
 */
@unmanaged
export class Entries {
  cells: usize;
  definitions: usize;
  repetitions: usize;
  /** The first entry that no row has taken, and the number of all. */
  next: i32;
  count: i32;
  /** Where `next` was when `assembleRows` began. */
  first: i32;
}

/** A part of a column, as in format/parquet/shape.ts. */
@unmanaged
export class ColumnPart {
  /** A NODE_ constant. */
  kind: i32;
  definition: usize;
  repetition: usize;
  isOptional: boolean;
  /** Its leaves' `Entries`, which lie end to end. */
  leaves: usize;
  leavesEnd: usize;
  /** The first of its fields, its item or its key. Each of those links to the next, or to 0. */
  child: usize;
  sibling: usize;
  /** For a field of a struct: its name as JSON, with the colon. */
  label: usize;
  labelSize: usize;
  /** For a whole column: how many columns that are not read lie directly before it. */
  nullsBefore: usize;
  /** For a whole column: all rows share its leaf's first entry. */
  isConstant: boolean;
  /** For a flat column, while rows are assembled: the first row's cell, and a mask for the distance to a later one. */
  firstCell: usize;
  distanceMask: usize;
}

export function nodeAt(address: usize): ColumnPart {
  return changetype<ColumnPart>(address);
}

export function entriesAt(address: usize): Entries {
  return changetype<Entries>(address);
}

/** What `assembleRows` works with. */
@unmanaged
export class RowAssembly {
  /** The `ColumnPart` of the first column that is read. The others are its siblings. */
  columns: usize;
  /** How many columns that are not read lie after the last one that is. */
  nullsAfter: usize;
  /** The `Entries` of all columns, which lie end to end. */
  leaves: usize;
  leavesEnd: usize;
  /** How far apart the offsets of two rows are. */
  rowBytes: u32;
  /** Where the next row goes. No row is begun after `enough`, and none goes beyond `limit`. */
  out: usize;
  enough: usize;
  limit: usize;
  /** A FAULT_ constant, and the node of the column that has it. */
  fault: i32;
  faultyColumn: usize;
}

/** Returned in place of a text's end, once the fault is noted. */
export const FAILED: usize = 0;

export function fail(assembly: RowAssembly, fault: i32): usize {
  assembly.fault = fault;
  return FAILED;
}

export function hasRoom(assembly: RowAssembly, out: usize, size: usize): boolean {
  return out + size <= assembly.limit;
}

/**
 * What `scanJson` reads, and what it leaves for its caller. It gets only whole lines, and no token can hold a line
 * feed, so no loop needs to check for the end of its input.
 */
@unmanaged
export class JsonScanner {
  /** The number of fields that a row may have. They are the first columns. */
  fields: i32;
  /** For each field, a key that holds `"name":` as JSON.stringify spells it. They lie end to end. */
  labels: usize;
  /** For each field, a key that holds its name as a tagged string, and a word with that key's distance from `names`. */
  names: usize;
  nameOffsets: usize;
  /** A hash table of FIELD_SLOTS words, each 0 or a field's column plus 1. */
  slots: usize;
  seed: u32;
  /** The columns after the fields hold nested values. Their paths are keys that lie end to end. */
  paths: usize;
  pathCount: i32;
  /** A word for each path, which is set once a row has it. */
  pathsSeen: usize;
  /** Makes each row one value, which holds its whole object. */
  keepsRowsWhole: boolean;
  /** Checks the rows and their fields, but leaves their values and the index undefined. */
  skipsValues: boolean;
  allowsBlankLines: boolean;
  longestLine: usize;

  /** A word for each field: the key that holds its value in the current row. All are 0 between rows. */
  values: usize;
  /** These have three bytes, and one, for each byte of a line. */
  scratch: usize;
  stack: usize;

  /** The line at which the scan stopped. */
  next: usize;
  rows: i32;
  blankLines: i32;
  /** The end of what was written last. */
  written: usize;
  fault: i32;
  faultAt: usize;
  /** The value that a path led to, and how many it led to. */
  found: usize;
  foundCount: i32;
}

/** Notes why a line cannot be read, and returns the null address. */
export function fail(scanner: JsonScanner, fault: i32, at: usize): usize {
  scanner.fault = fault;
  scanner.faultAt = at;
  return 0;
}

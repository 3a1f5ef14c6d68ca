import { RESULTS_ADDRESS } from "../layout";

/** What a function leaves for its caller, beside its return value. */
@unmanaged
export class Results {
  /** The row or record at which the function stopped. */
  next: usize;
  /** How many rows `scan` indexed, or how many records `fitRecords` found. */
  count: usize;
  /** The size of the longest of those records. */
  longest: usize;
  /** Blank lines, comments and copies of the header. */
  skippedLines: i32;
  /** How many fields a ragged row has, and where the row after it starts. */
  raggedFields: usize;
  afterRagged: usize;
  /** The STOP_ code of a fault in a row's quoting or width. */
  fault: i32;
  /** The opening quote that caused a stop, or 0. */
  quote: usize;
  /** Whether the scanned rows are sure to be ASCII. */
  isAscii: boolean;
  /** Whether a field of the last row with quotes may hold a line break. */
  spansLines: boolean;
}

export const results = changetype<Results>(RESULTS_ADDRESS);

// The state of a join. The build side's records are in a hash table, and the probe side's are looked up in it.
import { Rule } from "./emit";
import { KeyLog } from "./key-counts";
import { HashTable } from "./table";
import { TopKeys } from "./top-keys";

@unmanaged
export class Join {
  table: HashTable;
  /** LEFT or RIGHT. */
  buildSide: i32;
  build: Side;
  probe: Side;
  pairRule: Rule | null;
  /** Whether a pair is piece 0 of the left, a delimiter, piece 0 of the right and the line end, as it usually is. */
  pairsAreSimple: boolean;
  /** In a dry run, the pairs of a record with several partners are counted and not written. */
  onlyCounts: boolean;
  /** False while probing with records that an earlier pass has already counted and written without a partner. */
  isFirstPass: boolean;
  /** If a full output interrupted a record's pairs, the Entry of its next partner. Otherwise 0. */
  resumeAt: usize;
  sums: Sums;
}

@unmanaged
export class Side {
  /** From the address of a record to that of its key. */
  keyOffset: usize;
  /** The rows that a record makes on its own, if it has a partner and if it has none. */
  matchedRule: Rule | null;
  unmatchedRule: Rule | null;
  /** How many records have had each outcome, since TypeScript last took the counts. */
  matched: usize;
  unmatched: usize;
  emptyKey: usize;
  unmatchedSample: TopKeys;
  /** Set if the keys of unmatched records are counted exactly. */
  unmatchedLog: KeyLog | null;
}

/** Totals that may outgrow 32 bits. */
@unmanaged
export class Sums {
  pairs: f64;
  /** The keys that repeat on both sides, and the rows that they make. */
  multipliedKeys: f64;
  multipliedRows: f64;
  /** The rows that a dry run did not write, and the bytes that they would add to the output. */
  unwrittenRows: f64;
  outputBytes: f64;
}

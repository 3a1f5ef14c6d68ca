/** Says how the rows of one file become records. */
@unmanaged
export class Packing {
  columns: usize;
  /** A byte, or TAGGED. */
  delimiter: i32;
  /** The KEY_ flags. */
  keyRules: i32;
  /** The texts that stand for an empty key part. They lie end to end, each laid out as a key. */
  nulls: usize;
  nullCount: i32;
  /** The column of each part of the key, a word each. */
  keyColumns: usize;
  keyParts: i32;
  /**
   * The pieces lie end to end, each as the words below. A piece without ranges of columns is the row's origin.
   *
   *   | its delimiter, or TAGGED | number of ranges | first column | last column | first column | last column | ...
   */
  pieces: usize;
  pieceCount: i32;
}

// The words of a piece in `Packing.pieces`.
export const PIECE_DELIMITER = 0;
export const PIECE_RANGES = 1;
export const PIECE_FIRST = 2;
export const PIECE_LAST = 3;

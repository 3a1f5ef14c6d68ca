/** Says how the rows of one file become records. */
@unmanaged
export class Packing {
  columns: usize;
  delimiter: i32;
  outputDelimiter: i32;
  /** The KEY_ flags. */
  keyRules: i32;
  /** The texts that stand for an empty key part. They lie end to end, each laid out as a key. */
  nulls: usize;
  nullCount: i32;
  /** The column of each part of the key, a word each. */
  keyColumns: usize;
  keyParts: i32;
  /**
   * For each piece, a word that counts its ranges of columns, and then two words for each range: its first and last
   * column. A piece without ranges is the row's origin.
   */
  pieces: usize;
  pieceCount: i32;
}

// Constants that the Parquet writer shares with its loops in parquet-write/.

// The spellings that `parseTexts` reads.
export const PARSE_NOTHING = 0;
export const PARSE_BOOLEAN = 1;
/** An integer or a decimal, stored with its lowest byte first. */
export const PARSE_SCALED = 2;
/** A decimal, stored with its highest byte first. */
export const PARSE_SCALED_BYTES = 3;
export const PARSE_FLOAT = 4;
export const PARSE_DATE = 5;
export const PARSE_TIMESTAMP = 6;
export const PARSE_UUID = 7;
/** The parser's table has the powers of ten from minus this to this, which covers every exponent of two digits. */
export const GREATEST_POWER = 100;

// How `findNumberBounds` orders values.
export const ORDER_UNSIGNED = 0;
export const ORDER_SIGNED = 1;
export const ORDER_FLOAT = 2;

/** The bytes of the hash table of `compressSnappy`. */
export const SNAPPY_TABLE_BYTES = 1 << 15;
export const DICTIONARY_SLOT_BYTES = 2;
export const FINGERPRINT_BYTES = 8;
/** `indexTags` may write this many words more than it is asked for. */
export const SPARE_TAGS = 80;
/** The bytes after a column's texts that copying them may overwrite. */
export const COLUMN_GAP = 48;

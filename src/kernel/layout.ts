// Constants that both TypeScript and the kernel's AssemblyScript import.

export const TAB = 9;
export const LF = 10;
export const CR = 13;
/** DOS ends a file with it. */
export const CTRL_Z = 26;
export const SPACE = 32;
export const QUOTE = 34;
export const COMMA = 44;
export const BACKSLASH = 92;

/** Loops read and write whole vectors, so every buffer is followed by this many spare bytes. */
export const SLACK = 128;

// The row index that `scan` writes. Each row takes ROW_ENDS + columns words of 32 bits:
//
//   | flags | address of the row, minus 1 | end of field 0 | end of field 1 | ...
//
// A field ends at its delimiter or line break, so it starts 1 after the word before it.
export const ROW_FLAGS = 0;
export const ROW_BEFORE = 1;
export const ROW_ENDS = 2;
/** Masks a field's end. The top bit says that the field is in quotes, perhaps with spaces around them. */
export const ADDRESS_MASK = 0x7fffffff;

// A row's flags are 0 if its bytes are simply its fields and delimiters. Otherwise they hold one of the next three.
/** The row was padded, or has quotes that neither of the other flags describes. */
export const ROW_IRREGULAR = 1;
/** All of the row's quotes lie directly around fields that need none. */
export const ROW_ONLY_WRAPPED = 2;
/** The row is quoted as in RFC 4180. The bits from ROW_SPARE_SHIFT on mark the quoted fields that need no quotes. */
export const ROW_WELL_QUOTED = 4;
export const ROW_SPARE_SHIFT = 3;

// Tagged rows keep what delimited text cannot: nulls, and which values are not strings. They need no quotes, and
// nothing lies between two rows.
//
//   | tag | text of field 0 | tag | text of field 1 | ...
//
// A text is valid UTF-8, so none of its bytes is as high as a tag. In the row index a tag has a delimiter's place: a
// row's ROW_BEFORE is its first tag, and a field ends at the next one. The flags are ROW_IRREGULAR, and from bit
// ROW_DISTANCE_SHIFT on, the row's offset in its file minus that of the batch's first row.
/** Stands in the place of a delimiter, to say that rows are tagged. */
export const TAGGED = -1;
export const ROW_DISTANCE_SHIFT = 3;
export const FIRST_TAG = 0xfd;
export const TAG_STRING = 0xfd;
/** The text is empty. */
export const TAG_NULL = 0xfe;
/** The text is JSON as it stands: a number, a boolean, an array or an object. */
export const TAG_JSON = 0xff;

export const MAX_COLUMNS = 100000;
/** Passed to `scan` as `columns`, this finds where rows end without indexing them. */
export const ANY_COLUMNS = -1;

// Options of `scan`.
export const READ_QUOTES = 1;
export const SKIP_BLANK = 2;
export const PAD_SHORT = 4;
export const AT_END_OF_FILE = 8;
export const READ_ESCAPES = 16;
export const LONG_DELIMITER = 32;
/** With either of these, the index is not valid until `rewriteRows` has run. */
export const NEEDS_REWRITE = READ_ESCAPES | LONG_DELIMITER;
/** Every row ends with a delimiter, which adds no column. */
export const TRAILING_DELIMITER = 64;
/** These two allow STOP_MERGED_ROWS and STOP_BACKSLASH. */
export const DOUBT_QUOTES = 128;
export const DOUBT_BACKSLASHES = 256;
/** The line before the first one that is scanned may be blank. */
export const MAY_FOLLOW_BLANK = 512;

// Why `scan` stopped. With any code but the first, the cause is the row at `results.next`.
export const STOP_DONE = 0;
export const STOP_INCOMPLETE = 1;
export const STOP_RAGGED = 2;
export const STOP_UNCLOSED_QUOTE = 3;
export const STOP_TEXT_AFTER_QUOTE = 4;
export const STOP_TOO_LONG = 5;
export const STOP_TOO_WIDE = 6;
/** A quoted field reads well only if a backslash escapes a quote. */
export const STOP_BACKSLASH = 7;
/** A quoted field spans lines that are full rows by themselves. */
export const STOP_MERGED_ROWS = 8;
/** The row holds the dialect's names, and may follow a blank line. */
export const STOP_HOLDS_NAMES = 9;

// The start of memory. The bytes before the results stay 0, so that a loop may read through a null pointer.
export const RESULTS_ADDRESS = 64;
export const DIALECT_ADDRESS = 192;
/** Space that a function may use while it runs. */
export const SCRATCH_ADDRESS = 256;
/** A cache of `foldChar`, with a word for each character below U+10000. A word is 0 until it is first needed. */
export const FOLDED_CHARS_ADDRESS = 2048;
export const FIRST_FREE_ADDRESS = FOLDED_CHARS_ADDRESS + 4 * 0x10000;

/** Every key in the kernel is a 32-bit size followed by that many bytes. A key's address is that of its size. */
export const KEY_BYTES = 4;

/** A hash table has this many slots beyond those that it may fill. */
export const SPARE_SLOTS = 8;

// Constants that both sides of the WebAssembly boundary compile.

export const TAB = 9;
export const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const QUOTE = 34;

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
/** The row holds a quote or was padded: its bytes are not simply its fields and delimiters. */
export const ROW_IRREGULAR = 1;
/** Instead of that: its only quotes lie right around fields that would need none. */
export const ROW_ONLY_WRAPPED = 2;
/** Or instead: it is quoted as RFC 4180 has it. The bits from ROW_SPARE_SHIFT on mark fields that need no quotes but have them. */
export const ROW_WELL_QUOTED = 4;
export const ROW_SPARE_SHIFT = 3;
/** Masks a field's end. The top bit says that the field is in quotes, perhaps with spaces around them. */
export const ADDRESS_MASK = 0x7fffffff;

export const MAX_COLUMNS = 100000;
/** As `columns`: find where rows end, and index none. */
export const ANY_COLUMNS = -1;

// Options of `scan`.
export const READ_QUOTES = 1;
export const SKIP_BLANK = 2;
export const PAD_SHORT = 4;
export const AT_END_OF_FILE = 8;

// Why `scan` stopped. With any but the first, the row at RESULT_NEXT is the reason.
export const STOP_DONE = 0;
export const STOP_INCOMPLETE = 1;
export const STOP_RAGGED = 2;
export const STOP_UNCLOSED_QUOTE = 3;
export const STOP_TEXT_AFTER_QUOTE = 4;
export const STOP_TOO_LONG = 5;
export const STOP_TOO_WIDE = 6;

// Words at the start of memory, where a function leaves what it cannot return. Word 0 stays 0.
export const RESULT_NEXT = 6;
export const RESULT_ROWS = 1;
export const RESULT_BLANK = 2;
/** Of a ragged row: how many fields it has, and where the row after it starts. */
export const RESULT_FIELDS = 3;
export const RESULT_AFTER = 4;
/** The opening quote that a stop is about, or 0. */
export const RESULT_QUOTE = 5;
export const RESULT_STOP = 7;
/** 1 if the rows that were passed are sure to be ASCII. */
export const RESULT_IS_ASCII = 8;

/** After the results comes space that a function may use while it runs. */
export const SCRATCH_ADDRESS = 256;
/** A word for each character below U+10000: what `foldChar` says of it, or 0 while nobody has asked. */
export const FOLDED_CHARS_ADDRESS = 2048;
export const FIRST_FREE_ADDRESS = FOLDED_CHARS_ADDRESS + 4 * 0x10000;

// A key, wherever the kernel meets one, is its size in 32 bits and then its bytes. Its address is that of the size.
export const KEY_BYTES = 4;

// An item of `sortItems`, in words: two for its own use, a key's address, and whatever the caller wants back.
export const ITEM_KEY = 2;
export const ITEM_TAG = 3;
export const ITEM_BYTES = 16;

// A record on its way into a collector, in words. The key's bytes follow, and then the value's.
export const STAGED_PARTITION = 0;
export const STAGED_VALUE_SIZE = 1;
export const STAGED_KEY = 2;
export const STAGED_HEAD_BYTES = 12;

// A collector's state, in words. assembly/collector.ts has the layouts of its three buffers.
export const COLLECTOR_KEYS = 0;
export const COLLECTOR_KEYS_USED = 1;
export const COLLECTOR_VALUES = 2;
export const COLLECTOR_VALUES_USED = 3;
export const COLLECTOR_SLOTS = 4;
export const COLLECTOR_SLOT_COUNT = 5;
export const COLLECTOR_KEY_COUNT = 6;
export const COLLECTOR_SEED = 7;
export const COLLECTOR_VALUES_DIFFER = 8;
export const COLLECTOR_BYTES = 36;

/** A slot of a hash table: a key's hash, then a word that is 0 while the slot is empty. */
export const SLOT_BYTES = 8;
/** A table has this many slots beyond those that it may fill. */
export const SPARE_SLOTS = 8;

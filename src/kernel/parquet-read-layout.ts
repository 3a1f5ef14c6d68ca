// Constants of the Parquet reader that both TypeScript and the kernel's AssemblyScript import.

// A cell points to one value's bytes: at first as they are stored, and then as text.
//
//   | address (32 bits) | size (30 bits) and, in the lowest 2 bits, its tag minus FIRST_TAG |
export const CELL_BYTES = 8;
export const CELL_SIZE_SHIFT = 2;
export const CELL_STRING = 0;
export const CELL_NULL = 1;
export const CELL_JSON = 2;
/** The bytes are no value of their kind. That is an error only once a row uses them. */
export const CELL_INVALID = 3;

/** Levels and dictionary indexes are decoded to this size. */
export const LEVEL_BYTES = 4;

// How stored bytes become text.
export const SPELL_STRING = 0;
export const SPELL_BOOLEAN = 1;
/** An integer, or a decimal that is stored as one. */
export const SPELL_SIGNED = 2;
export const SPELL_UNSIGNED = 3;
export const SPELL_FLOAT = 4;
/** A decimal that is stored as bytes, the highest first. */
export const SPELL_LONG_DECIMAL = 5;
export const SPELL_DATE = 6;
export const SPELL_TIME = 7;
export const SPELL_TIMESTAMP = 8;
export const SPELL_INT96 = 9;
export const SPELL_INTERVAL = 10;
export const SPELL_UUID = 11;
export const SPELL_BASE64 = 12;

/** The most bytes of a stored decimal. They hold over 300 digits. */
export const LONGEST_DECIMAL = 128;

// The table that floats are spelt with has 128 bits for each of these powers of ten.
export const LEAST_POWER = -292;
export const GREATEST_POWER = 324;
export const POWER_BYTES = 16;

// Why `assembleRows` stopped within a row.
export const FAULT_NONE = 0;
export const FAULT_NO_ROOM = 1;
export const FAULT_INVALID_VALUE = 2;
/** The leaves of a column disagree on its nesting. */
export const FAULT_LEVELS = 3;
export const FAULT_NULL_KEY = 4;

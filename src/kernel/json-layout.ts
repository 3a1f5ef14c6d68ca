// Constants of the JSON loops that both TypeScript and the kernel's AssemblyScript import.

export const MINUS = 45;
export const POINT = 46;
export const ZERO = 48;
export const COLON = 58;
export const LETTER_F = 102;
export const LETTER_N = 110;
export const LETTER_T = 116;
export const OPEN_BRACKET = 91;
export const CLOSE_BRACKET = 93;
export const OPEN_BRACE = 123;
export const CLOSE_BRACE = 125;

// Why `scanJson` stopped. With any code but the first, the cause is the line at the scanner's `next`.
export const JSON_DONE = 0;
/** The byte at the scanner's `faultAt` cannot stand there. */
export const JSON_INVALID = 1;
export const JSON_NOT_OBJECT = 2;
/** The row is valid, but has a field that is not in the table. Its members are in the scanner's scratch space. */
export const JSON_NEW_FIELD = 3;
/** The scanner's `faultAt` is the key that holds the name. */
export const JSON_REPEATED_FIELD = 4;
/** A field's name has half of a surrogate pair, which UTF-8 cannot hold. */
export const JSON_BROKEN_NAME = 5;
export const JSON_TOO_LONG = 6;

/** The size of the hash table of field names. It is a power of two, and over twice MAX_COLUMNS. */
export const FIELD_SLOTS = 0x40000;

// `noteJsonKinds` keeps these words for each column.
/** The KIND_ flags of its values. */
export const NOTED_KINDS = 0;
/** The most digits that its short numbers have before the point, and after it. */
export const NOTED_WHOLE_DIGITS = 1;
export const NOTED_SCALE = 2;
export const NOTED_WORDS = 3;

export const KIND_BOOLEAN = 1;
export const KIND_INTEGER = 2;
/** A number that an integer type cannot hold as it is spelt: it has a point or an exponent, or is -0. */
export const KIND_FRACTION = 4;
/** A number with an exponent, or longer than SHORT_NUMBER. The kernel notes nothing else about it. */
export const KIND_LONG_NUMBER = 8;
/** A string, an array or an object. */
export const KIND_OTHER = 16;
/** A number with up to this many digits comes back unchanged from a double. */
export const SHORT_NUMBER = 15;

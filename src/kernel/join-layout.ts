// The join's constants, which both TypeScript and the kernel's AssemblyScript import.

export const LEFT = 0;
export const RIGHT = 1;
/** As the side of a step: it copies only its text. */
export const NO_SIDE = 2;
/** As the piece of a step: it copies the record's key. */
export const KEY_PIECE = -1;

// A record is a row made ready for joining. Its pieces are the parts of output rows that it supplies, already
// quoted and delimited, so that writing a row is only copying.
//
//   | size | start of piece 1 | ... | start of the last piece | key | piece 0 | piece 1 | ...
//
// Size and starts count bytes from the record's own start. A key is its parts, each with 1 added to every byte and
// ended by a 0, so that keys sort part by part. A row that matches nothing has a key of no bytes.
export const RECORD_SIZE_MASK = 0x7fffffff;
/** An origin is a piece that holds the row's place among all rows of its side, as 8 big-endian bytes. */
export const ORIGIN_BYTES = 8;
/** Besides its digits, a number in a key takes a sign, a 4-byte exponent and two end marks. */
export const NUMBER_OVERHEAD_BYTES = 7;
// A number's first byte. No byte of a text's key is this high.
export const NUMBER_NEGATIVE = 0xf7;
export const NUMBER_ZERO = 0xf8;
export const NUMBER_POSITIVE = 0xf9;
/** That byte and the exponent. */
export const NUMBER_HEAD_BYTES = 5;
export const NUMBER_POWER_BIAS = 1 << 30;

// The rules by which keys match.
export const KEY_EXACT = 1;
export const KEY_IGNORE_CASE = 2;
export const KEY_NUMERIC = 4;
export const KEY_MATCH_EMPTY = 8;

// Why a character cannot be folded on its own.
/** NFC may change it, or join it to its neighbour. */
export const CHAR_MAY_COMPOSE = 1;
/** Its lower case has another size, or depends on its neighbours. */
export const CHAR_ODD_CASE = 2;

/** A table counts the probes for a key in this many bytes. */
export const HIT_BYTES = 4;
/** A key that is sampled, logged or reported takes at most this many bytes. */
export const LONGEST_REPORTED_KEY = 240;
/** A key that is not shorter keeps this many. A hash of all its bytes follows, which tells it from similar keys. */
export const KEPT_OF_LONG_KEY = 232;
/** The size of a bucket of a sketch, and of a bucket of their totals. join/output-size.ts has the layouts. */
export const BUCKET_BYTES = 8;
export const TOTAL_BYTES = 16;
/** The bytes that `scatter` leaves between partitions, since a copy in whole vectors writes past its end. */
export const PARTITION_GAP = 32;

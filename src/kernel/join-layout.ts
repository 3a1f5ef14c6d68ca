// The structures that the join's tasks build and its loops read. Offsets count 32-bit words unless they say bytes.

export const LEFT = 0;
export const RIGHT = 1;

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
export const NUMBER_POWER_BIAS = 1 << 30;

// A packing says how the rows of one file become records. After these words come the key's columns, and then for
// each piece a count and that many pairs of a first and a last column. A piece with no pairs is the origin.
export const PACKING_COLUMNS = 0;
export const PACKING_DELIMITER = 1;
export const PACKING_OUTPUT_DELIMITER = 2;
export const PACKING_KEY_RULES = 3;
/** The address and count of the texts that stand for an empty key part. They lie end to end, each as a key. */
export const PACKING_NULLS = 4;
export const PACKING_NULL_COUNT = 5;
export const PACKING_KEY_PARTS = 6;
export const PACKING_PIECES = 7;
export const PACKING_LISTS = 8;

export const KEY_EXACT = 1;
export const KEY_IGNORE_CASE = 2;
export const KEY_NUMERIC = 4;
export const KEY_MATCH_EMPTY = 8;

// Why a character cannot be folded on its own.
/** NFC may change it, or join it to its neighbour. */
export const CHAR_MAY_COMPOSE = 1;
/** Its lower case has another size, or depends on its neighbours. */
export const CHAR_ODD_CASE = 2;

// A sink is an output's buffer. It is full once its cursor passes its limit, and has room for a row more.
export const SINK_CURSOR = 0;
export const SINK_LIMIT = 1;
export const SINK_ROWS = 2;

// A rule writes one row to a sink. If it has key steps it writes a record instead, to be sorted by those steps.
export const RULE_SINK = 0;
/** Another rule for the same occasion, or 0. */
export const RULE_NEXT = 1;
export const RULE_KEY_STEPS = 2;
export const RULE_STEP_COUNT = 3;
export const RULE_LINE_END_SIZE = 4;
export const RULE_STEPS = 5;

// A step copies a piece of one side's record, and then a fixed text.
export const STEP_SIDE = 0;
export const STEP_PIECE = 1;
/** The word of the record that says where the piece ends: the next piece's start, or the size. */
export const STEP_END_WORD = 2;
export const STEP_KEY_OFFSET = 3;
export const STEP_TEXT = 4;
export const STEP_TEXT_SIZE = 5;
export const STEP_WORDS = 6;
/** As STEP_SIDE: only the text. */
export const NO_SIDE = 2;
/** As STEP_PIECE: the record's key. */
export const KEY_PIECE = -1;

// A join's state. One side, the build side, is in a hash table; the other's records probe it.
export const JOIN_PAIR_RULE = 0;
export const JOIN_BUILD_SIDE = 1;
/** 0 while probing records that an earlier pass has already counted and written alone. */
export const JOIN_SETTLES_PROBE = 2;
export const JOIN_SEED = 3;
export const JOIN_SLOTS = 4;
export const JOIN_SLOT_COUNT = 5;
/** The entry at which to go on with a record that a full sink interrupted, or 0. */
export const JOIN_RESUME = 6;
/** 1 if a pair is piece 0 of the left, a delimiter, piece 0 of the right and the line end, as it usually is. */
export const JOIN_PAIRS_ARE_PLAIN = 7;
export const JOIN_ENTRIES = 8;
/** The address of the table's hits, or 0 while it has none. */
export const JOIN_HITS = 9;
/** The address of the sums. */
export const JOIN_SUMS = 10;
/** 1 if the pairs of a record with several partners are counted and not written. */
export const JOIN_ONLY_COUNTS = 11;
/** The left side's words start here, and the right's SIDE_WORDS later. */
export const JOIN_SIDES = 12;
export const SIDE_KEY_OFFSET = 0;
export const SIDE_MATCHED_RULE = 1;
export const SIDE_UNMATCHED_RULE = 2;
export const SIDE_MATCHED = 3;
export const SIDE_UNMATCHED = 4;
export const SIDE_EMPTY_KEY = 5;
/** The shortlist that samples the side's unmatched records. */
export const SIDE_SAMPLE = 6;
export const SIDE_WORDS = 7;

// Sums, as 64-bit floats.
export const SUM_PAIRS = 0;
export const SUM_MULTIPLIED_KEYS = 1;
export const SUM_MULTIPLIED_ROWS = 2;
export const SUM_UNWRITTEN_ROWS = 3;
export const SUM_UNWRITTEN_BYTES = 4;

// The table has an entry for each record: its address, and the next entry with the same key or 0.
export const ENTRY_RECORD = 0;
export const ENTRY_NEXT = 1;
export const ENTRY_BYTES = 8;
// After the slots come the hits, a word for each entry. A key's first says how many records have probed for the key.
// Its second may hold the number of its entries, negated.
export const HIT_BYTES = 4;

// A shortlist: these words, a heap of its notes' addresses with the highest rank on top, and then the notes.
export const LIST_CAPACITY = 0;
export const LIST_COUNT = 1;
/** No higher rank can get in. */
export const LIST_WORST = 2;
/** The rank of the key that was last sampled. */
export const LIST_CLOCK = 3;
export const LIST_HEAP = 4;
export const NOTE_RANK = 0;
export const NOTE_PROBES = 1;
export const NOTE_PARTNERS = 2;
export const NOTE_KEY = 3;
/** A longer key is cut to this many bytes. */
export const NOTE_KEY_ROOM = 240;
export const NOTE_BYTES = 256;

// Results of `fitRecords`.
export const RESULT_RECORDS = 2;
export const RESULT_LONGEST = 1;

/** The bytes that `scatter` leaves between partitions, for copies in whole vectors to spill into. */
export const PARTITION_GAP = 32;

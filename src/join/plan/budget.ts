import { type Footprint, footprintOf } from "../../engine/footprint.ts";
import {
  DEFAULT_RECORD_PART,
  LEAST_MEMORY,
  MemoryBudget,
  type MemoryNeeds,
  PROCESS_BYTES,
} from "../../engine/memory-budget.ts";
import { clamp, KB, MB } from "../../errors/sizes.ts";
import type { RecordLimit } from "../../format/read-buffers.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { JoinOptions, Pair, Sizes } from "../options.ts";
import type { Side } from "./side.ts";

const SHARE = { least: 40 * MB, worthAThread: 48 * MB, most: 640 * MB };
const OWN_PROCESS: MemoryNeeds = { least: LEAST_MEMORY, base: PROCESS_BYTES, share: SHARE, hasIdleCaller: false };
/** The library's local runs share the caller's process, so they leave Node's own memory out of the budget. */
const CALLERS_PROCESS: MemoryNeeds = { ...OWN_PROCESS, least: 10 * MB, base: 0, share: { ...SHARE, least: 8 * MB } };
/** The thread itself takes up to this much of its share, and its buffers the rest. */
const THREAD_BYTES = 20 * MB;
/** In a small share, the thread takes this fraction instead. */
const THREAD_PART = 3 / 5;

// The largest sizes, as fractions of the memory that is left for buffers. The table gets no more than the rest leave.
const TABLE_PART = 1 / 2;
const RUN_PART = 1 / 9;
const OUTPUT_PART = 1 / 14;
const ROW_GROUP_PART = 1 / 28;
const RECORD_PART = 1 / 25;
const FOOTER_PART = 1 / 6;
const LEAST_FOOTER_LIMIT = 8 * MB;

/** A run is held as records, as their partitions' numbers, and as a partitioned copy. */
export const RUN_COPIES = 2.25;
/** Rows wait in the main buffer, in the copy that is being written, and in small buffers for unmatched rows. */
export const OUTPUT_COPIES = 2.5;
/** Rows that become a row group are also held as columns, which are larger, and as pages. */
const ROW_GROUP_COPIES = 6;
/** A packed row usually holds a column at most twice: in its key, and in a piece of the output. */
const USUAL_COLUMN_COPIES = 2;
/** A long row is held as read (1), packed (2), partitioned (up to 3), and paired in the outputs (up to 4). */
export const RECORD_COPIES = 10;

/** With this much input, a partition's table fits in the processor's cache, and its rows in one output buffer. */
const PARTITION_BYTES = 4 * MB;
/** The rows of one row group, as text. Typical rows then number over 100,000, as other writers' do. */
const LARGEST_ROW_GROUP = 16 * MB;
const LARGEST_RUN = 32 * MB;
/** Reading a partition takes a system call for each run, so its share of a run should be this large. */
const SEGMENT_BYTES = 48 * KB;
const SMALLEST_SEGMENT = 4 * KB;
/** The least input per thread. For less, starting a worker takes longer than the work that it saves. */
const INPUT_PER_THREAD = 12 * MB;

/** How a join's memory is shared out. The sizes follow from the memory and the input alone, never from threads. */
export class JoinBudget extends MemoryBudget {
  readonly recordLimit: RecordLimit;
  /** What a share leaves for buffers. */
  readonly room: number;
  private readonly options: JoinOptions;
  private readonly isCommand: boolean;
  private readonly isRemote: boolean;

  constructor(options: JoinOptions, isCommand: boolean, isRemote: boolean, footprint?: Footprint) {
    super(options, isCommand || isRemote ? OWN_PROCESS : CALLERS_PROCESS, isRemote, footprint);
    this.options = options;
    this.isCommand = isCommand;
    this.isRemote = isRemote;
    const { share } = this;
    this.room = share - Math.min(THREAD_BYTES, share * THREAD_PART);
    this.recordLimit = this.recordLimitFor(USUAL_COLUMN_COPIES);
  }

  /** The budget once the inputs are known. Throws if they leave too little of the memory. */
  withInputs(sides: Pair<Side>): JoinBudget {
    const { split } = this.sizesFor(sides[LEFT].bytes + sides[RIGHT].bytes);
    const footprint = footprintOf(sides[LEFT].files.concat(sides[RIGHT].files), split);
    return new JoinBudget(this.options, this.isCommand, this.isRemote, footprint);
  }

  /** The record limit of a plan whose packed rows, or whose output rows, hold one column `columnCopies` times. */
  recordLimitFor(columnCopies: number): RecordLimit {
    // Memory beyond the largest share goes to no buffer, which leaves it for long records.
    const room = this.share < SHARE.most ? this.room : this.perThread;
    const part = RECORD_PART * Math.min(1, USUAL_COLUMN_COPIES / columnCopies);
    return this.limitRecordsTo(room * (this.isLimited ? part : DEFAULT_RECORD_PART));
  }

  /** The most that one thread may collect for the footer of a file. */
  get footerBytes(): number {
    return Math.max(LEAST_FOOTER_LIMIT, Math.floor(this.room * FOOTER_PART));
  }

  threadsFor(inputBytes: number): number {
    return this.options.sizes ? this.threads : clamp(Math.floor(inputBytes / INPUT_PER_THREAD), 1, this.threads);
  }

  sizesFor(inputBytes: number, writesRowGroups = false): Sizes {
    const { room, options } = this;
    const part = (share: number, most: number): number => Math.floor(Math.min(most, room * share));
    const run = part(
      RUN_PART,
      clamp((inputBytes / PARTITION_BYTES) * SEGMENT_BYTES, clamp(4 * inputBytes, 128 * KB, 2 * MB), LARGEST_RUN),
    );
    const output = writesRowGroups
      ? part(ROW_GROUP_PART, Math.min(LARGEST_ROW_GROUP, 16 * run))
      : part(OUTPUT_PART, 4 * run);
    const outputs = (writesRowGroups ? ROW_GROUP_COPIES : OUTPUT_COPIES) * output;
    const longRow = this.isLimited && !options.sizes ? part(RECORD_PART, inputBytes) : 0;
    return {
      table: part(TABLE_PART, room - RUN_COPIES * run - outputs - RECORD_COPIES * longRow),
      output,
      run,
      longRow,
      // Records are larger than their rows, and a split should make one run, not one and a bit.
      split: Math.floor(run / 2),
      partition: Math.max(
        PARTITION_BYTES,
        writesRowGroups ? output >> 1 : 0,
        Math.ceil(inputBytes / (run / SMALLEST_SEGMENT)),
      ),
      ...options.sizes,
    };
  }
}

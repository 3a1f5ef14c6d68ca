import { MemoryBudget } from "../../engine/memory-budget.ts";
import { clamp, KB, MB } from "../../errors/sizes.ts";
import type { RecordLimit } from "../../format/read-buffers.ts";
import type { JoinOptions, Sizes } from "../options.ts";

/** Node itself, with this package's code. */
const NODE_BYTES = 54 * MB;
const SHARE = { least: 10 * MB, worthAThread: 40 * MB, most: 640 * MB };
/** The thread itself takes up to this much of its share, and its buffers the rest. */
const THREAD_BYTES = 20 * MB;
/** In a small share, the thread takes this fraction instead. */
const THREAD_PART = 3 / 5;

// Fractions of the memory that is left for buffers.
const TABLE_PART = 1 / 2;
const RUN_PART = 1 / 8;
const OUTPUT_PART = 1 / 8;
/** The record limit, as a fraction of that memory. A long record is copied into about twenty times its size. */
const RECORD_PART = 1 / 26;
/** The default memory is only a quarter of what is available, so under it a record may take a larger fraction. */
const DEFAULT_RECORD_PART = 1 / 8;

/** With this much input, a partition's table fits in the processor's cache, and its rows in one output buffer. */
const PARTITION_BYTES = 4 * MB;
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
  private readonly room: number;
  private readonly options: JoinOptions;

  /** The library's local runs share the caller's process, so only they leave Node's own memory out of the budget. */
  constructor(options: JoinOptions, isCommand: boolean, isRemote: boolean) {
    super(options, { base: isCommand || isRemote ? NODE_BYTES : 0, share: SHARE }, isRemote);
    this.options = options;
    const { share, spare, threads } = this;
    this.room = share - Math.min(THREAD_BYTES, share * THREAD_PART);
    // Memory beyond the largest share goes to no buffer, which leaves it for long records.
    const available = share < SHARE.most ? this.room : spare / threads;
    const isDefault = options.memory === undefined && !isRemote;
    this.recordLimit = this.limitRecordsTo(available * (isDefault ? DEFAULT_RECORD_PART : RECORD_PART));
  }

  threadsFor(inputBytes: number): number {
    return this.options.sizes ? this.threads : clamp(Math.floor(inputBytes / INPUT_PER_THREAD), 1, this.threads);
  }

  sizesFor(inputBytes: number): Sizes {
    const part = (share: number, most: number): number => Math.floor(Math.min(most, this.room * share));
    const run = part(
      RUN_PART,
      clamp((inputBytes / PARTITION_BYTES) * SEGMENT_BYTES, clamp(4 * inputBytes, 128 * KB, 2 * MB), LARGEST_RUN),
    );
    return {
      table: Math.floor(this.room * TABLE_PART),
      output: part(OUTPUT_PART, 4 * run),
      run,
      // Records are larger than their rows, and a split should make one run, not one and a bit.
      split: Math.floor(run / 2),
      partition: Math.max(PARTITION_BYTES, Math.ceil(inputBytes / (run / SMALLEST_SEGMENT))),
      ...this.options.sizes,
    };
  }
}

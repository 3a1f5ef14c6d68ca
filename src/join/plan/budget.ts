import { Limits } from "../../engine/memory-budget.ts";
import { clamp, KB, MB } from "../../errors/sizes.ts";
import type { RecordLimit } from "../../format/layout.ts";
import type { JoinOptions, Sizes } from "../options.ts";

/** Node itself with the command's code. In the library that is the caller's, and not counted. */
export const COMMAND_BYTES = 54 * MB;
/** A thread's share of the memory. Of it, the thread itself takes up to THREAD_BYTES, and its buffers the rest. */
const LEAST_SHARE = 10 * MB;
const SMALLEST_WORTH_A_THREAD = 40 * MB;
const LARGEST_SHARE = 640 * MB;
const THREAD_BYTES = 20 * MB;
/** Or this part of a small share. */
const THREAD_PART = 3 / 5;

// Parts of the buffers' room.
const TABLE_PART = 1 / 2;
const RUN_PART = 1 / 8;
const SINK_PART = 1 / 8;
/** A very long record outgrows every buffer on its way, and so is resident about twenty times over. */
const RECORD_PART = 1 / 26;
/** The default memory is a quarter of what there is, so there a record may take more. */
const DEFAULT_RECORD_PART = 1 / 8;

/** A partition of this much input keeps its table in the processor's cache, and its output within a sink. */
const PARTITION_BYTES = 4 * MB;
const LARGEST_RUN = 32 * MB;
/** Reading a partition takes a system call for each run, so its share of a run should be this large. */
const SEGMENT_BYTES = 48 * KB;
const SMALLEST_SEGMENT = 4 * KB;
/** A worker takes longer to start than one thread takes for this much input. */
const INPUT_PER_THREAD = 12 * MB;

/** How a join's memory is shared out. The sizes follow from the memory and the input alone, never from threads. */
export class JoinBudget {
  readonly recordLimit: RecordLimit;
  readonly tempDir: string;
  readonly memory: number;
  private readonly threads: number;
  private readonly room: number;
  private readonly options: JoinOptions;

  /** `baseBytes` of the memory are taken before the join starts. */
  constructor(options: JoinOptions, baseBytes: number) {
    this.options = options;
    const limits = new Limits(options, baseBytes + LEAST_SHARE);
    const spare = limits.memory - baseBytes;
    const share = Math.min(spare, clamp(spare / 2, SMALLEST_WORTH_A_THREAD, LARGEST_SHARE));
    this.room = share - Math.min(THREAD_BYTES, share * THREAD_PART);
    this.threads = Math.min(limits.threads, Math.floor(spare / share));
    this.recordLimit = limits.recordLimit(
      // Memory beyond the largest share goes to no buffer, which leaves it for long records.
      (share < LARGEST_SHARE ? this.room : spare / this.threads) *
        (options.memory === undefined ? DEFAULT_RECORD_PART : RECORD_PART),
    );
    this.tempDir = limits.tempDir;
    this.memory = limits.memory;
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
      sink: part(SINK_PART, 4 * run),
      run,
      // Records are larger than their rows, and a split should make one run, not one and a bit.
      split: Math.floor(run / 2),
      partition: Math.max(PARTITION_BYTES, Math.ceil(inputBytes / (run / SMALLEST_SEGMENT))),
      ...this.options.sizes,
    };
  }
}

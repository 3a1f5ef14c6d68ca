import { KB } from "../errors/sizes.ts";
import { type Kernel, Region } from "../kernel/kernel.ts";
import { MAX_COLUMNS, ROW_ENDS, SLACK } from "../kernel/layout.ts";

/** A range up to this size is read once, though it is first searched for its end and then for its rows. */
export const WINDOW_BYTES = 512 * KB;
/** Read past a range's end, in the hope that its last row ends there. */
export const OVERREAD_BYTES = 8 * KB;
/** A batch ends once its index is this large. Small ones suit JavaScript, and large ones the kernel's loops. */
const SMALL_BATCH = 48 * KB;
export const LARGE_BATCH = WINDOW_BYTES;
/** A batch's last row may be the widest, and overshoot by one block of delimiters. */
const INDEX_BYTES = LARGE_BATCH + 4 * (ROW_ENDS + MAX_COLUMNS + SLACK);

/** The longest record that is read, and the option that would allow a longer one. */
export interface RecordLimit {
  bytes: number;
  option: string;
}

/** The kernel memory that a thread's readers take turns to use. */
export class ReadBuffers {
  readonly kernel: Kernel;
  readonly limit: RecordLimit;
  /** The address of a batch's row index, and the size at which that ends the batch. */
  readonly index: number;
  batchSize = SMALL_BATCH;
  /** Holds the bytes that the index points into. */
  readonly window: Region;

  constructor(kernel: Kernel, limit: RecordLimit) {
    this.kernel = kernel;
    this.limit = limit;
    this.index = kernel.allocate(INDEX_BYTES);
    this.window = new Region(kernel, WINDOW_BYTES + OVERREAD_BYTES);
  }
}

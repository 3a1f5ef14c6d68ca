import { UsageError } from "../errors/errors.ts";
import { KB, MB } from "../errors/sizes.ts";
import { withCommas } from "../errors/wording.ts";
import { type Kernel, Region } from "../kernel/kernel.ts";
import { MAX_COLUMNS, ROW_ENDS, SLACK } from "../kernel/layout.ts";

/** A range up to this size is read from the file only once, although it is scanned for its end and then for rows. */
export const WINDOW_BYTES = 512 * KB;
/** How much is read past a range's end, so that its last row is usually complete. */
export const OVERREAD_BYTES = 8 * KB;
/** A batch ends once its index is this large. Small ones suit JavaScript, and large ones the kernel's loops. */
const SMALL_BATCH = 48 * KB;
export const LARGE_BATCH = WINDOW_BYTES;
/** Leaves room for a last row of the maximum width, plus one block of delimiters. */
const INDEX_BYTES = LARGE_BATCH + 4 * (ROW_ENDS + MAX_COLUMNS + SLACK);

/** The highest `pageBytes`. Pages share a kernel's 2 GB with a task's other buffers. */
export const MOST_PAGE_BYTES = 1024 * MB;

/** The longest record that is read, and the option that would allow a longer one. */
export interface RecordLimit {
  bytes: number;
  option: string;
  /** The most fields of a row that `--memory` can hold as strings. */
  columns?: number;
  /** The memory that a reader may hold for the pages of a file that is stored by column. */
  pageBytes?: number;
}

/** The kernel memory that a thread's readers share. Only one reader can use it at a time. */
export class ReadBuffers {
  readonly kernel: Kernel;
  readonly limit: RecordLimit;
  /** The address of a batch's row index, and the size at which that ends the batch. */
  readonly index: number;
  batchSize = SMALL_BATCH;
  /** Holds the bytes that the index points into. */
  readonly window: Region;

  /** `shared` supplies the memory, if given. */
  constructor(kernel: Kernel, limit: RecordLimit, shared?: ReadBuffers) {
    this.kernel = kernel;
    this.limit = limit;
    this.index = shared?.index ?? kernel.allocate(INDEX_BYTES);
    // The window moves only once, since each move leaves its old pages resident.
    this.window = shared?.window ?? new Region(kernel, WINDOW_BYTES + OVERREAD_BYTES, limit.bytes + OVERREAD_BYTES);
  }

  /** Throws if a row of `file` has more fields than may become strings. */
  assertColumnsFit(columns: number, file: string): void {
    if (columns <= (this.limit.columns ?? columns)) return;
    throw new UsageError(
      `${file}: a row has ${withCommas(columns)} columns, which is too many for this --memory; raise it`,
    );
  }

  /** The same memory, for readers that stop at a record of over `bytes`. */
  limitedTo(bytes: number): ReadBuffers {
    return new ReadBuffers(this.kernel, { ...this.limit, bytes: Math.min(bytes, this.limit.bytes) }, this);
  }

  /** Makes room to read more after the window's first `unread` bytes, and returns how much of the window to fill. */
  makeRoom(unread: number): number {
    // Doubling keeps the time linear, although a long row is scanned again after every fill.
    const size = Math.max(WINDOW_BYTES, Math.min(2 * unread, this.limit.bytes)) + OVERREAD_BYTES;
    this.window.ensure(size, unread);
    return size;
  }
}

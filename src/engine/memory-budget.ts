// Divides `--memory` between the process itself and its threads. A job or a join sizes its buffers from one share.
import { availableParallelism, tmpdir, totalmem } from "node:os";
import { UsageError } from "../errors/errors.ts";
import { clamp, formatSize, KB, MB, parseCount, parseSize } from "../errors/sizes.ts";
import { MOST_PAGE_BYTES, type RecordLimit } from "../format/read-buffers.ts";
import { resolveLocalPath } from "../fs/file-systems.ts";
import { type Footprint, footprintOfListing } from "./footprint.ts";
import type { LimitOptions } from "./options.ts";

/** The default for each task on a cluster, where this machine's memory is irrelevant. */
export const CONTAINER_MEMORY = "1G";
/** What the process takes before any task runs: Node itself, with this package's code. */
export const PROCESS_BYTES = 64 * MB;
/** The lowest limit that a whole process is known to stay within. */
export const LEAST_MEMORY = 128 * MB;
const DEFAULT_MAX_RECORD = 64 * MB;
/** Several copies of a record must fit in a kernel's 2 GB. */
const LARGEST_MAX_RECORD = 128 * MB;
/** The default memory is only a quarter of what is available, so under it a record may take this part of a thread's. */
export const DEFAULT_RECORD_PART = 1 / 8;
/** What a column takes while a file's header is being found. */
const INSPECTED_COLUMN_BYTES = 1.25 * KB;
/** The part of a share that buffers may take between their last use and the next garbage collection. */
const GARBAGE_PART = 1 / 16;
/** The part of a thread's memory that may hold Parquet's pages. */
const PAGES_PART = 1 / 3;

/** What a kind of program needs, in bytes. */
export interface MemoryNeeds {
  /** The lowest limit that is accepted. */
  least: number;
  /** What the process takes before any task runs. */
  base: number;
  /** Memory for each thread: the minimum, the amount that justifies a second thread, and the most that is useful. */
  share: { least: number; worthAThread: number; most: number };
  /** Whether the caller's thread runs no tasks, and so holds one more copy of the inputs' footprint. */
  hasIdleCaller: boolean;
}

export class MemoryBudget {
  readonly memory: number;
  /** What one thread has for its work. It does not depend on `--threads`, so neither does any output. */
  readonly share: number;
  /** The requested number of threads, limited to the number of shares that fit. */
  readonly threads: number;
  readonly tempDir: string;
  /** See `Schedule.garbageBytes`. */
  readonly garbageBytes: number;
  /** Refuses too many files as soon as they are listed, before any is opened. */
  readonly assertFilesFit: (paths: string[]) => void;
  /** Whether the user or a container sets the limit. */
  readonly isLimited: boolean;
  /** A share, and a thread's part of the memory that no share has. */
  protected readonly perThread: number;
  /** What each thread has for its descriptions of files, columns and runs. */
  protected readonly footprintBytes: number;
  /** The memory beyond what one thread needs at the least. */
  protected readonly unneeded: number;
  private readonly base: number;
  private readonly maxRecord: number;

  /** With `isRemote`, the budget is each container's, which has one core. */
  constructor(options: LimitOptions, needs: MemoryNeeds, isRemote: boolean, footprint?: Footprint) {
    const { memory = isRemote ? CONTAINER_MEMORY : undefined, threads = availableParallelism() } = options;
    const { share } = needs;
    const { bytes = 0, runBytes = 0, recordBytes = 0 } = footprint ?? {};
    const idleCopies = needs.hasIdleCaller ? 1 : 0;
    const needed = needs.base + (1 + idleCopies) * bytes + recordBytes + share.least;
    const least = Math.max(needs.least, needed);
    const machine = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
    this.isLimited = memory !== undefined;
    this.memory = memory === undefined ? Math.max(least, Math.floor(machine / 4)) : parseSize(memory, "--memory");
    if (this.memory < least) {
      const reason = least > needs.least ? ` for ${footprint?.cause}` : "";
      throw new UsageError(
        `--memory must be at least ${Math.ceil(least / MB)}M${reason}, not ${formatSize(this.memory)}`,
      );
    }
    this.footprintBytes = bytes + Math.min(runBytes, Math.floor((this.memory - needed) / (1 + idleCopies)));
    this.base = needs.base + idleCopies * this.footprintBytes;
    const inputs = this.footprintBytes + recordBytes;
    const spare = this.memory - this.base;
    this.unneeded = spare - inputs - share.least;
    this.assertFilesFit = (paths) => void new MemoryBudget(options, needs, isRemote, footprintOfListing(paths));
    this.share = Math.min(spare - inputs, clamp(spare / 2 - inputs, share.worthAThread, share.most));
    const shares = Math.floor(spare / (this.share + inputs));
    this.threads = isRemote ? 1 : Math.min(parseCount(threads, "--threads", 1), shares);
    this.perThread = spare / this.threads - inputs;
    this.garbageBytes = Math.floor(this.share * GARBAGE_PART);
    this.tempDir = resolveLocalPath(options.tempDir ?? tmpdir(), "--temp-dir").path;
    this.maxRecord = parseSize(options.maxRecord ?? DEFAULT_MAX_RECORD, "--max-record");
    if (this.maxRecord > LARGEST_MAX_RECORD)
      throw new UsageError(`--max-record can be at most ${LARGEST_MAX_RECORD / MB}M`);
  }

  /** The longest record, for a task that can afford one of `affordable` bytes. */
  protected limitRecordsTo(affordable: number): RecordLimit {
    const columns = Math.floor((this.memory - this.base) / INSPECTED_COLUMN_BYTES);
    const pageBytes = Math.floor(Math.min(MOST_PAGE_BYTES, this.perThread * PAGES_PART));
    if (this.maxRecord <= affordable) return { bytes: this.maxRecord, option: "--max-record", columns, pageBytes };
    return { bytes: Math.floor(affordable), option: "--memory", columns, pageBytes };
  }
}

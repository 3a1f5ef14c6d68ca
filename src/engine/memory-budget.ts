// Divides `--memory` between the process itself and its threads. A job or a join sizes its buffers from one share.
import { availableParallelism, tmpdir, totalmem } from "node:os";
import { UsageError } from "../errors/errors.ts";
import { clamp, formatSize, MB, parseCount, parseSize } from "../errors/sizes.ts";
import type { RecordLimit } from "../format/read-buffers.ts";
import { resolveLocalPath } from "../fs/file-systems.ts";
import type { LimitOptions } from "./options.ts";

/** The default for each task on a cluster, where this machine's memory is irrelevant. */
export const CONTAINER_MEMORY = "1G";
const DEFAULT_MAX_RECORD = 64 * MB;
/** Several copies of a record must fit in a kernel's 2 GB. */
const LARGEST_MAX_RECORD = 128 * MB;
/** The fraction of a thread's memory that may hold Parquet's pages, and the most that its kernel has room for. */
const PAGES_PART = 1 / 3;
const LARGEST_PAGES = 768 * MB;

/** What a kind of program needs, in bytes. */
export interface MemoryNeeds {
  /** What the process takes before any task runs. */
  base: number;
  /** Memory for each thread: the minimum, the amount that justifies a second thread, and the most that is useful. */
  share: { least: number; worthAThread: number; most: number };
}

export class MemoryBudget {
  readonly memory: number;
  /** `memory` minus the base. */
  readonly spare: number;
  /** One thread's part of `spare`. It does not depend on `--threads`, so neither does any output. */
  readonly share: number;
  /** The requested number of threads, limited to the number of shares that fit. */
  readonly threads: number;
  readonly tempDir: string;
  private readonly maxRecord: number;

  /** With `isRemote`, the budget is each container's, which has one core. */
  constructor(options: LimitOptions, { base, share }: MemoryNeeds, isRemote: boolean) {
    const { memory = isRemote ? CONTAINER_MEMORY : undefined, threads = availableParallelism() } = options;
    const least = base + share.least;
    const machine = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
    this.memory = memory === undefined ? Math.max(least, Math.floor(machine / 4)) : parseSize(memory, "--memory");
    if (this.memory < least)
      throw new UsageError(`--memory must be at least ${least / MB}M, not ${formatSize(this.memory)}`);
    this.spare = this.memory - base;
    this.share = Math.min(this.spare, clamp(this.spare / 2, share.worthAThread, share.most));
    this.threads = isRemote ? 1 : Math.min(parseCount(threads, "--threads", 1), Math.floor(this.spare / this.share));
    this.tempDir = resolveLocalPath(options.tempDir ?? tmpdir(), "--temp-dir").path;
    this.maxRecord = parseSize(options.maxRecord ?? DEFAULT_MAX_RECORD, "--max-record");
    if (this.maxRecord > LARGEST_MAX_RECORD)
      throw new UsageError(`--max-record can be at most ${LARGEST_MAX_RECORD / MB}M`);
  }

  /** The longest record, for a task that can afford one of `affordable` bytes. */
  protected limitRecordsTo(affordable: number): RecordLimit {
    const pageBytes = Math.floor(Math.min(LARGEST_PAGES, Math.max(this.share, this.spare / this.threads) * PAGES_PART));
    if (this.maxRecord <= affordable) return { bytes: this.maxRecord, option: "--max-record", pageBytes };
    return { bytes: Math.floor(affordable), option: "--memory", pageBytes };
  }
}

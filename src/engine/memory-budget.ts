// The limits that jobs and joins take from their options and from the machine.
import { availableParallelism, tmpdir, totalmem } from "node:os";
import { UsageError } from "../errors/errors.ts";
import { formatSize, MB, parseCount, parseSize } from "../errors/sizes.ts";
import type { RecordLimit } from "../format/layout.ts";

const DEFAULT_MAX_RECORD = 64 * MB;
/** Several copies of a record must fit in a kernel's 2 GB. */
const LARGEST_MAX_RECORD = 128 * MB;

export interface LimitOptions {
  /** A size such as `256M`, or bytes. The default is a quarter of what the machine or its container allows. */
  memory?: string | number;
  /** The default is one for each core, as far as the memory goes. */
  threads?: string | number;
  /** Where spill files go. */
  tempDir?: string;
  /** The longest record that is read. The default is 64 MB. */
  maxRecord?: string | number;
}

export class Limits {
  readonly memory: number;
  readonly threads: number;
  readonly tempDir: string;
  private readonly maxRecord: number;

  constructor({ memory, threads, tempDir, maxRecord }: LimitOptions, leastMemory: number) {
    const allowed = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
    this.memory = memory === undefined ? Math.max(leastMemory, Math.floor(allowed / 4)) : parseSize(memory, "--memory");
    if (this.memory < leastMemory) {
      throw new UsageError(`--memory must be at least ${leastMemory / MB}M, not ${formatSize(this.memory)}`);
    }
    this.threads = threads === undefined ? availableParallelism() : parseCount(threads, "--threads", 1);
    this.tempDir = tempDir ?? tmpdir();
    this.maxRecord = parseSize(maxRecord ?? DEFAULT_MAX_RECORD, "--max-record");
    if (this.maxRecord > LARGEST_MAX_RECORD)
      throw new UsageError(`--max-record can be at most ${LARGEST_MAX_RECORD / MB}M`);
  }

  /** The longest record, for a task that can afford one of `affordable` bytes. */
  recordLimit(affordable: number): RecordLimit {
    if (this.maxRecord <= affordable) return { bytes: this.maxRecord, option: "--max-record" };
    return { bytes: Math.floor(affordable), option: "--memory" };
  }
}

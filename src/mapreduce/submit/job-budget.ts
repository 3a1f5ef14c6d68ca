import { type Footprint, footprintOf } from "../../engine/footprint.ts";
import {
  DEFAULT_RECORD_PART,
  LEAST_MEMORY,
  MemoryBudget,
  type MemoryNeeds,
  PROCESS_BYTES,
} from "../../engine/memory-budget.ts";
import { LIMIT_OPTIONS } from "../../engine/options.ts";
import type { Resources } from "../../engine/runner.ts";
import { UsageError } from "../../errors/errors.ts";
import { clamp, MB, parseCount, parseSize } from "../../errors/sizes.ts";
import type { InputFile } from "../../format/file-format.ts";
import type { RecordLimit } from "../../format/read-buffers.ts";
import { longestLineBound } from "../../format/text/longest-line.ts";
import { type Configuration, Setting } from "../api/configuration.ts";
import { CURSOR_WINDOW_BYTES } from "../shuffle/entry-cursor.ts";
import { optionsIn } from "./runner-options.ts";

/** The caller's thread loads the job and waits. */
const NEEDS: MemoryNeeds = {
  least: LEAST_MEMORY,
  base: PROCESS_BYTES,
  share: { least: 56 * MB, worthAThread: 64 * MB, most: 512 * MB },
  hasIdleCaller: true,
};
/** What a thread with its kernel and compiled code takes of its share. */
const THREAD_BYTES = 24 * MB;
/** The sort buffer, as a fraction of the share. Its regions peak at different times, so it can use twice that. */
const SORT_PART = 1 / 8;
/** A record up to this part of a share needs no memory of its own. */
const RECORD_PART = 1 / 64;
/** A longer one does. It is held as bytes, as a string, and several times more on its way through the shuffle. */
export const RECORD_COPIES = 14;
/** The part of those copies that are strings in the heap. */
const RECORD_HEAP_PART = 1 / 4;
/** The search for long lines tells their length to within this part of a record that needs no memory of its own. */
const SEARCH_STRIDE_PART = 1 / 4;

/** Splits are small enough to keep threads busy, and large enough that keys repeat within one. */
const SPLITS_WANTED = 8;
const SMALLEST_SPLIT = 4 * MB;
const LARGEST_SPLIT = 64 * MB;

/** How a job's memory is shared out. All that can change its output depends on its settings alone, not on threads. */
export class JobBudget extends MemoryBudget {
  readonly sortBytes: number;
  readonly mergeWidth: number;
  readonly recordLimit: RecordLimit;
  readonly resources: Resources;
  private readonly conf: Configuration;
  private readonly isRemote: boolean;

  constructor(conf: Configuration, isRemote: boolean, footprint?: Footprint) {
    super(optionsIn(conf, LIMIT_OPTIONS), NEEDS, isRemote, footprint);
    this.conf = conf;
    this.isRemote = isRemote;
    const { share, perThread, threads, memory, tempDir } = this;
    const sortBytes = share * SORT_PART;

    this.sortBytes = conf.getDouble(Setting.sortMegabytes, sortBytes / MB) * MB;
    if (!(this.sortBytes > 0 && this.sortBytes <= sortBytes * 2)) {
      throw new UsageError(
        `${Setting.sortMegabytes} must be above 0 and, with this --memory, at most ${Math.floor((2 * sortBytes) / MB)}`,
      );
    }
    // The width changes only the number of passes, so one that does not fit is lowered.
    const widest = Math.floor(sortBytes / (2 * CURSOR_WINDOW_BYTES));
    this.mergeWidth = Math.min(widest, parseCount(conf.get(Setting.mergeWidth) ?? widest, Setting.mergeWidth, 2));
    this.recordLimit = this.limitRecordsTo(this.affordableRecord(footprint));
    const sorting = sortBytes + Math.max(sortBytes, this.sortBytes);
    const strings = (footprint?.recordBytes ?? 0) * RECORD_HEAP_PART;
    const heapBytes = perThread - THREAD_BYTES - sorting + this.footprintBytes + strings;
    this.resources = { threads, memory, tempDir, userCode: { heapBytes, isLimited: this.isLimited } };
  }

  /** The budget once the inputs are known. Throws if they leave too little of the memory. */
  async withInputs(files: InputFile[], splitBytes: number): Promise<JobBudget> {
    // The sort buffer holds its records twice, and a mapper is taken to write about as much as it reads.
    const bytesPerRun = Math.min(splitBytes, this.sortBytes / 2);
    const footprint = footprintOf(files, bytesPerRun);
    const budget = new JobBudget(this.conf, this.isRemote, footprint);
    if (!this.isLimited || this.isRemote) return budget;

    // Threads get room for long lines only if the input has some, since that room would otherwise be heap.
    const usual = budget.recordLimit.bytes;
    const most = Math.min(this.recordLimit.bytes, Math.floor(budget.unneeded / RECORD_COPIES));
    if (most <= usual) return budget;
    const longest = await longestLineBound(
      files.map(({ ref }) => ref),
      Math.ceil(usual * SEARCH_STRIDE_PART),
      most,
    );
    return longest <= usual
      ? budget
      : new JobBudget(this.conf, false, { ...footprint, recordBytes: longest * RECORD_COPIES });
  }

  splitBytes(inputBytes: number): number {
    const given = this.conf.get(Setting.splitBytes);
    const least = this.conf.get(Setting.leastSplitBytes, "0");
    const most = given
      ? parseSize(given, Setting.splitBytes)
      : clamp(Math.ceil(inputBytes / SPLITS_WANTED), SMALLEST_SPLIT, LARGEST_SPLIT);
    // As in Hadoop, the minimum wins over the maximum.
    return Number(least) === 0 ? most : Math.max(most, parseSize(least, Setting.leastSplitBytes));
  }

  private affordableRecord(footprint: Footprint | undefined): number {
    // A container runs one task, and so has the other share to spare.
    if (!this.isLimited || this.isRemote) return this.share * DEFAULT_RECORD_PART;
    // Until the inputs are known, a record may be as long as one thread could take.
    const bytes = footprint ? (footprint.recordBytes ?? 0) : this.unneeded;
    return Math.max(this.share * RECORD_PART, bytes / RECORD_COPIES);
  }
}

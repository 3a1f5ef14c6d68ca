import { MemoryBudget } from "../../engine/memory-budget.ts";
import { LIMIT_OPTIONS } from "../../engine/options.ts";
import type { Resources } from "../../engine/runner.ts";
import { UsageError } from "../../errors/errors.ts";
import { clamp, MB, parseCount, parseSize } from "../../errors/sizes.ts";
import type { RecordLimit } from "../../format/read-buffers.ts";
import { type Configuration, Setting } from "../api/configuration.ts";
import { CURSOR_WINDOW_BYTES } from "../shuffle/entry-cursor.ts";
import { optionsIn } from "./runner-options.ts";

/** The base is Node itself, with the thread that loads the job and waits. */
const NEEDS = { base: 64 * MB, share: { least: 64 * MB, worthAThread: 64 * MB, most: 512 * MB } };
/** What a thread with its kernel and compiled code takes of its share. */
const THREAD_BYTES = 24 * MB;
/** The sort buffer, as a fraction of the share. Its regions peak at different times, so it can use twice that. */
const SORT_PART = 1 / 8;
/** A record is held as bytes, as a string, and again on its way through the shuffle. */
const RECORD_PART = 1 / 8;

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

  constructor(conf: Configuration, isRemote: boolean) {
    super(optionsIn(conf, LIMIT_OPTIONS), NEEDS, isRemote);
    this.conf = conf;
    const { share, spare, threads, memory, tempDir } = this;
    const sortBytes = share * SORT_PART;

    this.sortBytes = conf.getDouble(Setting.sortMegabytes, sortBytes / MB) * MB;
    if (!(this.sortBytes > 0 && this.sortBytes <= sortBytes * 2)) {
      throw new UsageError(
        `${Setting.sortMegabytes} must be above 0 and, with this --memory, at most ${Math.floor((2 * sortBytes) / MB)}`,
      );
    }
    this.mergeWidth = parseCount(
      conf.get(Setting.mergeWidth) ?? Math.floor(sortBytes / (2 * CURSOR_WINDOW_BYTES)),
      Setting.mergeWidth,
      2,
    );
    this.recordLimit = this.limitRecordsTo(share * RECORD_PART);
    const heapBytes = spare / threads - THREAD_BYTES - 2 * sortBytes;
    this.resources = { threads, memory, tempDir, userCode: { heapBytes } };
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
}

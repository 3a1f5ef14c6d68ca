import { Limits } from "../../engine/memory-budget.ts";
import type { Resources } from "../../engine/runner.ts";
import { UsageError } from "../../errors/errors.ts";
import { clamp, MB, parseCount, parseSize } from "../../errors/sizes.ts";
import type { RecordLimit } from "../../format/layout.ts";
import { limitsOn } from "../../library/runners.ts";
import { type Configuration, Setting } from "../api/configuration.ts";
import { CURSOR_WINDOW_BYTES } from "../shuffle/entry-cursor.ts";
import { runnerOptionsOf } from "./runner-options.ts";

/** Node itself, and the thread that loads the job and waits. */
const BASE_BYTES = 64 * MB;
/** A worker's share of the memory. Of it, a thread with its kernel and compiled code takes THREAD_BYTES. */
const LEAST_SHARE = 64 * MB;
const LARGEST_SHARE = 512 * MB;
const THREAD_BYTES = 24 * MB;
/** The sort buffer, as a part of the share. Its parts peak at different times, so it can take twice that. */
const SORT_PART = 1 / 8;
/** A record is held as bytes, as a string, and again on its way through the shuffle. */
const RECORD_PART = 1 / 8;

/** Splits are small enough to keep threads busy, and large enough that keys repeat within one. */
const SPLITS_WANTED = 8;
const SMALLEST_SPLIT = 4 * MB;
const LARGEST_SPLIT = 64 * MB;

/** How a job's memory is shared out. All that can change its output depends on its settings alone, not on threads. */
export class JobBudget {
  readonly sortBytes: number;
  readonly mergeWidth: number;
  readonly recordLimit: RecordLimit;
  readonly resources: Resources;
  private readonly conf: Configuration;

  constructor(conf: Configuration) {
    this.conf = conf;
    const [memory, threads, tempDir, maxRecord] = [
      Setting.memory,
      Setting.threads,
      Setting.tempDir,
      Setting.maxRecord,
    ].map((name) => conf.get(name));
    const limits = new Limits(
      limitsOn(runnerOptionsOf(conf), { memory, threads, tempDir, maxRecord }),
      BASE_BYTES + LEAST_SHARE,
    );
    const spare = limits.memory - BASE_BYTES;
    const share = clamp(spare / 2, LEAST_SHARE, LARGEST_SHARE);
    const workers = Math.min(limits.threads, Math.floor(spare / share));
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
    this.recordLimit = limits.recordLimit(share * RECORD_PART);
    this.resources = {
      threads: workers,
      memory: limits.memory,
      tempDir: limits.tempDir,
      heapBytes: spare / workers - THREAD_BYTES - 2 * sortBytes,
    };
  }

  splitBytes(inputBytes: number): number {
    const given = this.conf.get(Setting.splitBytes);
    return given
      ? parseSize(given, Setting.splitBytes)
      : clamp(Math.ceil(inputBytes / SPLITS_WANTED), SMALLEST_SPLIT, LARGEST_SPLIT);
  }
}

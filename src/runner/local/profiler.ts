import { existsSync, readFileSync } from "node:fs";
import * as P from "../../engine/metrics/profile.ts";
import { REDUCE_STAGE, type Task } from "../../engine/program.ts";
import { sizeOf } from "../../engine/runs.ts";
import { KB } from "../../errors/sizes.ts";
import { bytesIn, withFollowers } from "../../format/splits.ts";
import { uniqueSuffix } from "../../fs/local/temp-file.ts";
import type { DiskWorkspace } from "./disk-workspace.ts";

const LINUX_STATUS = "/proc/self/status";

/** Wall-clock time, which is comparable across threads, and across machines whose clocks agree. */
function now(): number {
  return performance.timeOrigin + performance.now();
}

/** On Linux, `maxRSS` starts from the size of the parent process. */
function peakKilobytes(): number {
  const status = existsSync(LINUX_STATUS) ? readFileSync(LINUX_STATUS, "latin1") : "";
  return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
}

/** Records a thread's task times, spilled bytes and peak memory in its metrics. */
export class Profiler {
  private readonly thread = uniqueSuffix();
  private start = 0;
  private readonly workspace: DiskWorkspace;

  constructor(workspace: DiskWorkspace) {
    this.workspace = workspace;
  }

  beginTask(): void {
    this.start = now();
  }

  endTask(stage: string, { number, input, segments }: Task, channels: string[]): void {
    const { thread, start, workspace } = this;
    const end = now();
    const bytes = input ? bytesIn(withFollowers(input.split)) : sizeOf(channels.flatMap(segments));
    const { metrics } = workspace;
    metrics.topK(P.TASKS).add([start - end, thread, { stage, number, thread, start, end, bytes }]);
    metrics.topK(P.FIRST_START).add([start, ""]);
    metrics.topK(P.LAST_END).add([-end, ""]);
    metrics.addToSum(P.TASK_COUNT, 1);
    metrics.sums[P.THREAD_COUNT] = 1;
    if (stage !== REDUCE_STAGE) return;
    metrics.topK(P.LARGEST_PARTITION).add([-bytes, String(number), number]);
    metrics.addToSum(P.PARTITION_COUNT, 1);
    metrics.addToSum(P.PARTITION_BYTES, bytes);
  }

  endStage(): void {
    const { metrics, spilledBytes } = this.workspace;
    metrics.sums[P.SPILLED_BYTES] = spilledBytes;
    metrics.topK(P.PEAK_MEMORY).add([-peakKilobytes() * KB, ""]);
  }
}

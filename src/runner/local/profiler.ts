import { PEAK_MEMORY, SPILLED_BYTES, TASK_COUNT, TASKS } from "../../engine/metrics/profile.ts";
import type { Task } from "../../engine/program.ts";
import { sizeOf } from "../../engine/runs.ts";
import { KB } from "../../errors/sizes.ts";
import { bytesIn, withFollowers } from "../../format/splits.ts";
import { uniqueSuffix } from "../../fs/local/temp-file.ts";
import type { DiskWorkspace } from "./disk-workspace.ts";

/** Wall-clock time, which is comparable across threads, and across machines whose clocks agree. */
function now(): number {
  return performance.timeOrigin + performance.now();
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
    workspace.metrics.topK(TASKS).add([start - end, thread, { stage, number, thread, start, end, bytes }]);
    workspace.metrics.addToSum(TASK_COUNT, 1);
  }

  endStage(): void {
    const { metrics, spilledBytes } = this.workspace;
    metrics.sums[SPILLED_BYTES] = spilledBytes;
    metrics.topK(PEAK_MEMORY).add([-process.resourceUsage().maxRSS * KB, ""]);
  }
}

import { KB } from "../../errors/sizes.ts";
import { bytesIn, withFollowers } from "../../format/splits.ts";
import { uniqueSuffix } from "../../fs/temp-file.ts";
import { PEAK_MEMORY, SPILLED_BYTES, TASK_COUNT, TASKS } from "../../job/profile.ts";
import type { Task } from "../../job/program.ts";
import { sizeOf } from "../../task/runs.ts";
import type { DiskWorkspace } from "../../task/workspace.ts";

/** A clock that all threads share, and machines as far as theirs agree. */
function now(): number {
  return performance.timeOrigin + performance.now();
}

/** Notes in a lane's tally what it did when. */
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

  endTask(stage: string, { number, split, segments }: Task, channels: string[]): void {
    const { thread, start, workspace } = this;
    const end = now();
    const bytes = split ? bytesIn(withFollowers(split)) : sizeOf(channels.flatMap(segments));
    workspace.tally.shortlist(TASKS).add([start - end, thread, { stage, number, thread, start, end, bytes }]);
    workspace.tally.addToSum(TASK_COUNT, 1);
  }

  endStage(): void {
    const { tally, spilledBytes } = this.workspace;
    tally.sums[SPILLED_BYTES] = spilledBytes;
    tally.shortlist(PEAK_MEMORY).add([-process.resourceUsage().maxRSS * KB, ""]);
  }
}

// A group that reaches `reduce` in two pieces silently gives wrong output. So each reducer records the first
// key of every group that it saw, and one last task sorts those with the grouping comparator: no two may be equal.

import type { Stage, Task, Workspace } from "../../engine/program.ts";
import { JobError } from "../../errors/errors.ts";
import { IntWritable } from "../../writable/numbers.ts";
import type { Writable } from "../../writable/writable.ts";
import { describe, valueCodec } from "../shuffle/codec.ts";
import { Groups, groupingOf } from "../shuffle/groups.ts";
import { mergeSegments } from "../shuffle/merge.ts";
import { type Shuffle, spillTo } from "../shuffle/shuffle.ts";
import { SortBuffer } from "../shuffle/sort-buffer.ts";
import type { TaskJob } from "./task-context.ts";

/** The channel from reducers to the group check: each group's first key, with its partition. */
export const GROUPS = "groups";

/** The size of a GroupRecorder's buffer, as a fraction of the map stage's sort buffer. */
const RECORDER_FRACTION = 1 / 4;

export class GroupRecorder {
  private readonly buffer: SortBuffer;
  private readonly workspace: Workspace;

  constructor(job: TaskJob, shuffle: Shuffle, workspace: Workspace) {
    this.workspace = workspace;
    this.buffer = new SortBuffer(
      workspace.kernel,
      job.sortBytes * RECORDER_FRACTION,
      shuffle.grouping,
      valueCodec(IntWritable),
      1,
    );
  }

  add(key: Writable, partition: number): void {
    this.buffer.add(key, new IntWritable(partition), 0);
    if (this.buffer.fullness >= 1) this.flush();
  }

  flush(): void {
    if (this.buffer.records > 0) spillTo(this.workspace, GROUPS, this.buffer);
  }
}

export class GroupCheckStage implements Stage {
  private readonly job: TaskJob;
  private readonly shuffle: Shuffle;
  private readonly workspace: Workspace;

  constructor(job: TaskJob, shuffle: Shuffle, workspace: Workspace) {
    this.job = job;
    this.shuffle = shuffle;
    this.workspace = workspace;
  }

  async run(task: Task): Promise<void> {
    const { keys, grouping } = this.shuffle;
    const merge = mergeSegments(task.segments(GROUPS), grouping, this.job.mergeWidth, this.workspace);
    const groups = new Groups(merge, keys, valueCodec(IntWritable), groupingOf(grouping, grouping));
    while (groups.next()) {
      const first = groups.nextValue() as IntWritable;
      const firstKey = groups.currentKey();
      const second = groups.nextValue() as IntWritable | undefined;
      if (second) throw this.splitGroup(firstKey, first.get(), groups.currentKey(), second.get());
    }
  }

  private splitGroup(a: Writable, aPartition: number, b: Writable, bPartition: number): JobError {
    const { sort, grouping, keys } = this.shuffle;
    const pair = `the keys ${describe(a)} and ${describe(b)} are one group to ${grouping.name}`;
    if (aPartition === bPartition) {
      const remedy = "sort first by all that the grouping comparator looks at";
      return new JobError(
        `the sort order separates a group: ${pair}, but ${sort.name} puts other keys between them; ${remedy}`,
      );
    }
    const partitioner =
      this.job.definition.partitioner?.name ?? `the default partitioner, by ${keys.type.name}'s hash,`;
    const remedy = "use setPartitionerClass() with one that looks only at what makes a group";
    return new JobError(
      `the partitioner splits a group: ${pair}, but ${partitioner} sent them to reducers ${aPartition} and ${bPartition}; ${remedy}`,
    );
  }
}

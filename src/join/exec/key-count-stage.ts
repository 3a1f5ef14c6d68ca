import { HashTable } from "#kernel-binary";
import type { TopKSpec } from "../../engine/metrics/top-k.ts";
import type { Stage, Task } from "../../engine/program.ts";
import { randomSeed } from "../../kernel/kernel.ts";
import type { JoinBuffers } from "./join-buffers.ts";
import { indexBytes, slotsFor, TABLE_OVERHEAD } from "./joiner.ts";
import { KeyList } from "./key-list.ts";
import { handlePart, loadIfFits, type Part, type PartHandler } from "./parts.ts";
import { keyOffsetOf } from "./record-buffer.ts";

/** An account and a report list this many keys of a side. */
export const LISTED_KEYS = 10;
const KEY_OFFSET = keyOffsetOf([]);

/** The most frequent keys of a channel, ranked by their negated counts. */
export function frequentKeysOf(channel: string): TopKSpec<[rank: number, key: string]> {
  return { name: `frequent in ${channel}`, capacity: LISTED_KEYS };
}

/** Finds the keys that repeat most in each channel. Its records have no pieces, and equal keys share a partition. */
export class KeyCountStage implements Stage, PartHandler {
  private readonly table: HashTable;
  private readonly lists: Map<string, KeyList>;
  /** That of the channel which is being counted. */
  private list!: KeyList;
  private readonly buffers: JoinBuffers;

  constructor(buffers: JoinBuffers, channels: readonly string[]) {
    const { kernel } = buffers;
    this.buffers = buffers;
    this.table = kernel.create(HashTable, { keyOffset: KEY_OFFSET, seed: randomSeed() });
    this.lists = new Map(channels.map((channel) => [channel, new KeyList(kernel, LISTED_KEYS)]));
  }

  async run(task: Task): Promise<void> {
    for (const [channel, list] of this.lists) {
      this.list = list;
      await handlePart(this.buffers, { keyOffset: () => KEY_OFFSET }, task, [task.segments(channel), []], this);
    }
  }

  cleanup(): void {
    const { metrics } = this.buffers.workspace;
    for (const [channel, list] of this.lists)
      for (const [, key, rows] of list.take()) metrics.topK(frequentKeysOf(channel)).add([-rows, key]);
  }

  async tryInMemory([segments]: Part): Promise<boolean> {
    const { kernel, tableBuffer } = this.buffers;
    const [records] = loadIfFits(this.buffers, [segments], TABLE_OVERHEAD) ?? [];
    if (!records) return false;
    const index = tableBuffer.indexFor(indexBytes(records.count), records);
    kernel.loops.buildTable(this.table.address, records.start, records.end, index, slotsFor(records.count));
    kernel.loops.countKeys(this.list.state.address, this.table.address);
    return true;
  }

  async handleOneKey([segments]: Part): Promise<void> {
    const { kernel, plan, streamBuffer, workspace } = this.buffers;
    let rows = 0;
    for (const { count } of streamBuffer.chunks(workspace, segments, plan.sizes.run)) rows += count;
    const [first] = streamBuffer.chunks(workspace, segments, 1);
    kernel.loops.offerCount(this.list.state.address, first.start + KEY_OFFSET, rows);
  }
}

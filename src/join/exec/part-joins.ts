// The hash join and the sort join of one part of a partition.

import type { Segment } from "../../engine/program.ts";
import { sizeOf } from "../../engine/runs.ts";
import { KB } from "../../errors/sizes.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import { rowCounter } from "../account.ts";
import type { JoinBuffers } from "./join-buffers.ts";
import { indexBytes, type Joiner, SORT_OVERHEAD, TABLE_OVERHEAD } from "./joiner.ts";
import { loadIfFits, type Part, type PartHandler } from "./parts.ts";
import type { Records } from "./record-buffer.ts";

/** Probing records are read this many bytes at a time, which stay in the processor's cache. */
const PROBE_BYTES = 1024 * KB;

/** Builds a table from the smaller side, and probes it with the other. */
export class HashJoin implements PartHandler {
  protected readonly buffers: JoinBuffers;
  protected readonly joiner: Joiner;

  constructor(buffers: JoinBuffers, joiner: Joiner) {
    this.buffers = buffers;
    this.joiner = joiner;
  }

  async tryInMemory(part: Part): Promise<boolean> {
    const build = this.buildSide(part);
    const [records] = loadIfFits(this.buffers, [part[build]], TABLE_OVERHEAD) ?? [];
    if (!records) return false;
    await this.joinBlock(build, records, part[1 - build], true);
    this.joiner.countRepeatedKeys();
    return true;
  }

  async handleOneKey(part: Part): Promise<void> {
    const { buffers, joiner } = this;
    const build = this.buildSide(part);
    const matched = (side: number): number =>
      rowCounter(buffers.workspace.metrics.counters, side, "matched").getValue();
    const before = [matched(LEFT), matched(RIGHT)];
    // Pairing takes a pass over one side for each block of the other. A dry run only multiplies their sizes.
    const onlyMeasures = buffers.plan.onlyCounts && joiner.writesPairs;
    await (onlyMeasures ? joiner.withoutPairs(() => this.joinBlocks(part)) : this.joinBlocks(part));
    const rows = [LEFT, RIGHT].map((side) => matched(side) - before[side]);
    if (joiner.writesPairs) joiner.countPairsOfKey(rows[1 - build], rows[build]);
    if (!onlyMeasures) return;
    const { sums } = joiner.keyStats;
    sums.unwrittenRows += rows[LEFT] * rows[RIGHT];
    for (const side of [LEFT, RIGHT]) {
      for (const records of buffers.streamBuffer.chunks(buffers.workspace, part[side], buffers.plan.sizes.run))
        sums.outputBytes += rows[1 - side] * joiner.measure(side, records);
    }
  }

  /** Builds a table from one block at a time. All records share a key, so the first block decides what matches. */
  private async joinBlocks(part: Part): Promise<void> {
    const { plan, tableBuffer, workspace, kernel } = this.buffers;
    const build = this.buildSide(part);
    let probing = part[1 - build];
    let isFirst = true;
    for (const block of tableBuffer.chunks(workspace, part[build], plan.sizes.table >> 1, TABLE_OVERHEAD)) {
      await this.joinBlock(build, block, probing, isFirst);
      isFirst = false;
      // With no pairs to write, probing with one segment is enough to mark the later blocks as matched.
      const hasKey = kernel.bytes.readInt32LE(block.start + this.joiner.keyOffset(build)) > 0;
      if (!this.joiner.writesPairs || !hasKey) probing = probing.slice(0, 1);
    }
    if (isFirst) await this.joinBlock(build, tableBuffer.fit(), probing, true);
  }

  protected buildSide([left, right]: Part): number {
    return sizeOf(left) < sizeOf(right) ? LEFT : RIGHT;
  }

  private async joinBlock(build: number, block: Records, probing: Segment[], isFirstPass: boolean): Promise<void> {
    const { buffers, joiner } = this;
    joiner.build(build, block, buffers.tableBuffer.indexFor(indexBytes(block.count), block));
    const chunkBytes = Math.min(PROBE_BYTES, buffers.plan.sizes.run);
    for (const records of buffers.streamBuffer.chunks(buffers.workspace, probing, chunkBytes))
      await joiner.probe(records, isFirstPass);
    await joiner.finishTable();
  }
}

/** Loads both sides and writes in key order. If one key's rows do not fit, the right rows are loaded in blocks. */
export class SortJoin extends HashJoin {
  override async tryInMemory(part: Part): Promise<boolean> {
    const [left, right] = loadIfFits(this.buffers, part, TABLE_OVERHEAD + SORT_OVERHEAD) ?? [];
    if (!left) return false;
    const tableBytes = indexBytes(right.count);
    const sortBytes = (left.count + right.count) * SORT_OVERHEAD;
    const index = this.buffers.tableBuffer.indexFor(tableBytes + sortBytes, left, right);
    this.joiner.build(RIGHT, right, index);
    await this.joiner.joinInOrder(left, index + tableBytes);
    this.joiner.countRepeatedKeys();
    return true;
  }

  protected override buildSide(): number {
    return RIGHT;
  }
}

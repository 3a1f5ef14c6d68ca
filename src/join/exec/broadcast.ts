// The map-side join: every thread holds one side in a hash table, and probes it with splits of the other side.

import type { Segment, Stage, Task } from "../../engine/program.ts";
import { writeRun } from "../../engine/runs.ts";
import { EnvironmentError } from "../../errors/errors.ts";
import type { RowReader } from "../../format/file-format.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import { rowCounter } from "../account.ts";
import { BAD_ROWS_OUTPUT, UNMATCHED_OUTPUTS } from "../plan/output-formats.ts";
import { noOutputRules } from "../plan/row-rules.ts";
import type { SideFile } from "../plan/side.ts";
import type { JoinBuffers } from "./join-buffers.ts";
import { indexBytes, TABLE_OVERHEAD } from "./joiner.ts";
import { Packer } from "./packer.ts";
import type { RowsRead } from "./side-reader.ts";
import { guardBroadcast } from "./size-guard.ts";

/** The channel on which each thread says which of the table's records it matched. */
export const MARKS = "marks";
/** The channel on which each thread sends its hit counts for the table's repeated keys, if it has any. */
export const HITS = "hits";
/** The `code` of the error for a side that does not fit in memory. It is thrown before any row is written. */
export const TABLE_FULL = "MRJOIN_TABLE_FULL";
const OUTPUTS = [BAD_ROWS_OUTPUT, ...UNMATCHED_OUTPUTS, MAIN_OUTPUT];

export class Broadcast {
  /** One byte per table record, set if the record matched. Undefined until the table is built. */
  private marks?: { address: number; size: number };
  private readonly built = new Map<SideFile, RowsRead>();
  /** Most rows of the last batch had no partner. */
  private mostMiss = false;
  private keyPacker?: Packer;
  private readonly buffers: JoinBuffers;

  constructor(buffers: JoinBuffers) {
    this.buffers = buffers;
  }

  readonly probeStage: Stage = {
    setup: () => this.build(),
    run: (task) => this.probe(task),
    cleanup: () => this.sendResults(),
  };

  /** A single task that merges all threads' marks, and so can tell which of the table's records never matched. */
  readonly finishStage: Stage = { run: (task) => this.finish(task) };

  private async build(): Promise<void> {
    if (this.marks) return;
    const { plan, tableBuffer, packer, joiner, kernel, sides } = this.buffers;
    let count = 0;
    for (const file of plan.sides[plan.build].files) {
      const read = await sides.readWhole(file, false, (_, reader) => {
        packer.pack(file, reader, tableBuffer);
        count += reader.rows;
        if (tableBuffer.used + count * (TABLE_OVERHEAD + 1) <= plan.sizes.table) return;
        throw Object.assign(new EnvironmentError("the side to broadcast does not fit in memory"), { code: TABLE_FULL });
      });
      this.built.set(file, read);
    }
    const records = tableBuffer.fit();
    joiner.build(plan.build, records, tableBuffer.indexFor(indexBytes(count), records));
    await guardBroadcast(this.buffers);
    this.marks = { address: kernel.allocate(count), size: count };
  }

  private async probe(task: Task): Promise<void> {
    const { plan, outputs, sides, packer, streamBuffer, joiner, workspace } = this.buffers;
    const matched = rowCounter(workspace.metrics.counters, 1 - plan.build, "matched");
    outputs.begin(task, OUTPUTS, task.number === 0, plan.sortsOutput);
    joiner.keyStats.startTask(task.number);
    await sides.readSplit(task, true, async (file, reader) => {
      const half = matched.getValue() + reader.rows / 2;
      if (this.mostMiss && plan.rules.unmatched[file.input].length === 0) this.dropUnmatched(file, reader);
      packer.pack(file, reader, streamBuffer);
      await joiner.probe({ start: streamBuffer.address, end: streamBuffer.end, longest: streamBuffer.used });
      streamBuffer.used = 0;
      this.mostMiss = matched.getValue() < half;
    });
    await outputs.end();
  }

  /** Drops unmatched rows before packing. A second key lookup costs less than packing rows that are not written. */
  private dropUnmatched(file: SideFile, reader: RowReader): void {
    const { plan, streamBuffer, joiner, kernel } = this.buffers;
    this.keyPacker ??= new Packer({ ...plan, rules: noOutputRules([[], []]) }, kernel);
    this.keyPacker.pack(file, reader, streamBuffer);
    joiner.dropUnmatched(reader, streamBuffer);
    streamBuffer.used = 0;
  }

  private sendResults(): void {
    const { workspace, joiner } = this.buffers;
    workspace.send(MARKS, writeRun(workspace.spill, this.mergeMarks()));
    const hits = joiner.hits();
    if (hits)
      workspace.send(HITS, writeRun(workspace.spill, Buffer.from(hits.buffer, hits.byteOffset, hits.byteLength)));
    // This thread may also run the finish stage, which must not count these hits twice.
    hits?.fill(0);
    this.buffers.reportKeys();
  }

  private async finish(task: Task): Promise<void> {
    const { plan, outputs, sides, joiner, workspace } = this.buffers;
    await this.build();
    outputs.begin(task, OUTPUTS, false, plan.sortsOutput);
    // Every thread has read the build side, so its rows are counted, and its bad rows written, only here.
    for (const [file, read] of this.built) {
      if (read.bad > 0) await sides.readWhole(file, true, () => {});
      else sides.count(read);
    }
    for (const { file, start } of task.segments(MARKS)) {
      workspace.readSpill(file, this.mergeMarks(), start);
      this.mergeMarks();
    }
    joiner.keyStats.startTask(task.number);
    await joiner.finishTable();
    await outputs.end();
    this.mergeHits(task.segments(HITS));
    joiner.countRepeatedKeys();
    this.buffers.reportKeys();
  }

  private mergeHits(segments: Segment[]): void {
    const { joiner, streamBuffer, workspace } = this.buffers;
    for (const segment of segments) {
      streamBuffer.append(workspace, [segment]);
      joiner.addHits(streamBuffer.address);
      streamBuffer.used = 0;
    }
  }

  private mergeMarks(): Uint8Array {
    const { kernel, tableBuffer } = this.buffers;
    const { address, size } = this.marks as { address: number; size: number };
    kernel.loops.mergeMarks(tableBuffer.address, tableBuffer.end, address);
    return kernel.view(address, size);
  }
}

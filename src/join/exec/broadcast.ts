// The map-side join: every thread holds one side in a table, and streams its splits of the other past it.

import type { Segment, Stage, Task } from "../../engine/program.ts";
import { writeRun } from "../../engine/runs.ts";
import { EnvironmentError } from "../../errors/errors.ts";
import type { RowReader } from "../../format/file-format.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import { rowCounter } from "../account.ts";
import { BAD_ROWS_OUTPUT, noOutputRules, UNMATCHED_OUTPUTS } from "../plan/row-rules.ts";
import type { SideFile } from "../plan/side.ts";
import type { JoinBuffers } from "./join-buffers.ts";
import { indexBytes, TABLE_OVERHEAD } from "./joiner.ts";
import { Packer } from "./packer.ts";
import type { RowsRead } from "./side-reader.ts";

/** The channel on which each thread says which of the table's records it matched. */
export const MARKS = "marks";
/** The one on which it says how often it met each key that the table repeats, if it met any. */
export const HITS = "hits";
/** The `code` of the error that says the side does not fit. It comes before any row is written. */
export const TABLE_FULL = "MRJOIN_TABLE_FULL";
const OUTPUTS = [BAD_ROWS_OUTPUT, ...UNMATCHED_OUTPUTS, MAIN_OUTPUT];

export class Broadcast {
  /** A byte for each of the table's records. Undefined until the table is built. */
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

  /** One task, which knows at last which of the table's records found no partner in any thread. */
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

  /** Looking keys up twice costs less than packing rows that are only counted. */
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
    // This thread may be the one that settles, and must not count its own twice.
    hits?.fill(0);
    joiner.keyStats.report(workspace.metrics);
  }

  private async finish(task: Task): Promise<void> {
    const { plan, outputs, sides, joiner, workspace } = this.buffers;
    await this.build();
    outputs.begin(task, OUTPUTS, false, plan.sortsOutput);
    // Every thread has read this side; it is counted, and its bad rows are set aside, here alone.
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
    joiner.keyStats.report(workspace.metrics);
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

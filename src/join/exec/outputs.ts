import type { Task, Workspace } from "../../engine/program.ts";
import { MB } from "../../errors/sizes.ts";
import type { EncodedBlock, RowBlock } from "../../format/table-output.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import { ACCOUNT, OUTPUT_ROWS } from "../account.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { outputSplitters } from "../plan/splitters.ts";
import { FileBlocks } from "./file-blocks.ts";
import type { SumName } from "./key-stats.ts";
import { OutputBuffer } from "./output-buffer.ts";
import type { PartitionWriter } from "./partition-writer.ts";
import { keyOffsetOf } from "./record-buffer.ts";

/** The channel from the join to the stage that sorts its rows. */
export const ROWS = "rows";
/** The buffer size of a secondary output, as a fraction of the main output's. */
const SIDE_BUFFER_FRACTION = 1 / 4;
/** The most room that an encoder gets. It holds a usual task's rows, which can then be written in one turn. */
const LARGEST_ENCODED = 16 * MB;

/** The tasks of a later stage write after all map tasks, of which there are fewer than this. */
const AFTER_MAP_TASKS = 2 ** 40;

/** A thread's output buffers. Each is flushed to its output, or to the stage that sorts the rows. */
export class Outputs {
  private readonly buffers = new Map<string, OutputBuffer>();
  private readonly blocks = new Map<string, FileBlocks>();
  /** The outputs whose header the current task has yet to write. */
  private readonly unstarted = new Set<string>();
  private readonly splitters: string[];
  private task!: Task;
  /** The outputs that the current stage writes, the main one last. */
  private names: string[] = [];
  private sendsRows = false;
  private readonly plan: JoinPlan;
  private readonly workspace: Workspace;
  private readonly partitioner: PartitionWriter;

  constructor(plan: JoinPlan, workspace: Workspace, partitioner: PartitionWriter) {
    this.plan = plan;
    this.workspace = workspace;
    this.partitioner = partitioner;
    const { output, run, longRow } = plan.sizes;
    for (const [name, table] of Object.entries(plan.tables)) {
      const capacity =
        name !== MAIN_OUTPUT ? Math.ceil(output * SIDE_BUFFER_FRACTION) : plan.sortsOutput ? run : output;
      this.blocks.set(name, new FileBlocks(name, table, workspace, Math.min(capacity, output, LARGEST_ENCODED)));
      this.buffers.set(name, new OutputBuffer(workspace.kernel, capacity, longRow));
    }
    this.splitters = plan.sortsOutput ? outputSplitters(plan) : [];
  }

  /** In a dry run, rows are counted and measured, and then dropped. */
  get onlyCounts(): boolean {
    return this.plan.onlyCounts;
  }

  buffer(name: string): OutputBuffer {
    return this.buffers.get(name) as OutputBuffer;
  }

  /**
   * Starts a task that writes the outputs `names`, and their headers too if `isFirst`. With `sendsRows`,
   * the main buffer holds records for the sorting stage.
   */
  begin(task: Task, names: string[], isFirst: boolean, sendsRows: boolean): void {
    this.task = task;
    this.names = names.filter((name) => this.buffers.has(name));
    this.sendsRows = sendsRows;
    if (!isFirst) return;
    for (const name of this.names) if (name !== MAIN_OUTPUT || !sendsRows) this.unstarted.add(name);
  }

  async flushFull(): Promise<void> {
    for (const name of this.names) if (this.buffer(name).isFull) await this.flush(name, false);
    await this.task.pause();
  }

  async end(): Promise<void> {
    const pending = this.names.filter((name) => this.buffer(name).used > 0 || this.unstarted.has(name));
    for (const name of pending) await this.flush(name, name === pending.at(-1));
  }

  private async flush(name: string, isLast: boolean): Promise<void> {
    const { workspace, task } = this;
    const block = this.buffer(name).take();
    const { start, end, rows } = block;
    if (name === MAIN_OUTPUT && this.sendsRows) {
      workspace.send(ROWS, this.partitioner.write(workspace.spill, start, end, keyOffsetOf([]), this.splitters));
      return;
    }
    const header = this.unstarted.delete(name) ? this.plan.headers[name] : "";
    if (name === MAIN_OUTPUT) {
      workspace.metrics.counters.findCounter(ACCOUNT, OUTPUT_ROWS).increment(rows);
      workspace.metrics.addToSum("outputBytes" satisfies SumName, Buffer.byteLength(header) + end - start);
    }
    if (this.onlyCounts) return;
    const taskRank = task.number + (task.input ? 0 : AFTER_MAP_TASKS);
    const blocks = this.blocks.get(name) as FileBlocks;
    for (let left: RowBlock | undefined = block; left; ) {
      const { bytes, rest }: EncodedBlock = await blocks.bytesOf(left === block ? header : "", left, taskRank);
      if (bytes.length > 0) await task.write(name, bytes, isLast && !rest);
      left = rest;
    }
  }
}

import type { Workspace } from "../../engine/program.ts";
import { KB } from "../../errors/sizes.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { Joiner } from "./joiner.ts";
import { KeyLogs } from "./key-logs.ts";
import { KEY_STATS_BYTES } from "./key-stats.ts";
import { LONG_ROWS_PER_OUTPUT_ROW, OUTPUT_HEADROOM } from "./output-buffer.ts";
import { Outputs } from "./outputs.ts";
import { Packer } from "./packer.ts";
import { PartitionWriter } from "./partition-writer.ts";
import { RecordBuffer } from "./record-buffer.ts";
import { SideReader } from "./side-reader.ts";

/** Packing a batch reserves room for the worst case, which is rarely touched. */
const LARGEST_HEADROOM = 3072 * KB;
/** In that worst case, a record usually takes this many times the size of its row. */
const PACKED_GROWTH = 5;
/** Most tables are far below their limit, and V8 collects garbage whenever much memory is allocated, touched or not. */
const USUAL_TABLE_PART = 1 / 16;

const SMALL_TABLE_BYTES = 256 * KB;

/** A buffer that moves leaves its old pages resident, so under a limit each has room for a long row from the start. */
function headroom({ sizes }: JoinPlan): number {
  return Math.min(LARGEST_HEADROOM, 2 * sizes.run) + PACKED_GROWTH * sizes.longRow;
}

function firstTable({ sizes, strategy, sides, build }: JoinPlan): number {
  if (sizes.longRow > 0) return sizes.table;
  const partition = Math.min(sizes.partition, sides[0].bytes + sides[1].bytes);
  // A sort holds both sides of a partition, and a hash join the smaller.
  const input = strategy === "broadcast" ? sides[build].bytes : strategy === "sort" ? partition : partition / 4;
  return 2 * Math.ceil(Math.min(2 * input + SMALL_TABLE_BYTES, sizes.table * USUAL_TABLE_PART));
}

/** The kernel memory to reserve at the start for a thread's JoinBuffers. */
export function initialBufferBytes(plan: JoinPlan): number {
  const { run, output, longRow } = plan.sizes;
  const outputs = (1 + OUTPUT_HEADROOM) * output + LONG_ROWS_PER_OUTPUT_ROW * longRow;
  return firstTable(plan) + 3 * run + outputs + 2 * KEY_STATS_BYTES + 4 * headroom(plan);
}

/** One thread's buffers and the objects that work on them. All stages of a join share them. */
export class JoinBuffers {
  readonly kernel: Kernel;
  /** Records that are streamed: they probe a table or go to a spill file, and are then dropped. */
  readonly streamBuffer: RecordBuffer;
  /** A table's records, and its index. */
  readonly tableBuffer: RecordBuffer;
  readonly partitioner: PartitionWriter;
  readonly outputs: Outputs;
  readonly keyLogs: KeyLogs;
  readonly joiner: Joiner;
  readonly sides: SideReader;
  readonly packer: Packer;
  readonly plan: JoinPlan;
  readonly workspace: Workspace;

  constructor(plan: JoinPlan, workspace: Workspace) {
    this.plan = plan;
    this.workspace = workspace;
    const { kernel } = workspace;
    const { run, table } = plan.sizes;
    this.kernel = kernel;
    this.streamBuffer = new RecordBuffer(kernel, run + headroom(plan));
    this.tableBuffer = new RecordBuffer(kernel, firstTable(plan) + headroom(plan), table + 4 * LARGEST_HEADROOM);
    this.partitioner = new PartitionWriter(kernel, run + headroom(plan));
    this.outputs = new Outputs(plan, workspace, this.partitioner);
    this.keyLogs = new KeyLogs(plan, workspace, this.partitioner);
    this.joiner = new Joiner(kernel, plan.rules, this.outputs, workspace.metrics.counters, this.keyLogs);
    this.packer = new Packer(plan, kernel);
    this.sides = new SideReader(plan, workspace, this.outputs);
  }

  /** Passes on what the joiner has collected about keys. Call it at the end of a stage that joins. */
  reportKeys(): void {
    this.joiner.keyStats.report(this.workspace.metrics);
    this.keyLogs.flush();
  }
}

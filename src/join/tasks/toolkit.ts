import { KB } from "../../errors/sizes.ts";
import type { Workspace } from "../../job/program.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";
import type { Sizes } from "../options.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { Joiner } from "./joiner.ts";
import { Outputs } from "./outputs.ts";
import { RecordBuffer } from "./record-buffer.ts";
import { Scatter } from "./scatter.ts";
import { SideReader } from "./side-reader.ts";

/** Packing a batch reserves room for the worst case, which is rarely touched. */
const HEADROOM = 4096 * KB;

/** The kernel memory that a toolkit takes. Only the part in use becomes resident. */
export function toolkitBytes({ table, run, sink }: Sizes): number {
  return 2 * table + 4 * run + 2 * sink + 4 * HEADROOM;
}

/** One thread's buffers and tools, which all stages of a join share. */
export class Toolkit {
  readonly kernel: Kernel;
  /** Records on their way to a table or to a spill file. */
  readonly passing: RecordBuffer;
  /** A table's records, and its index. */
  readonly held: RecordBuffer;
  readonly index: Region;
  readonly scatter: Scatter;
  readonly outputs: Outputs;
  readonly joiner: Joiner;
  readonly sides: SideReader;

  constructor(
    readonly plan: JoinPlan,
    readonly workspace: Workspace,
  ) {
    const { kernel } = workspace.reader;
    const { run, table } = plan.sizes;
    this.kernel = kernel;
    this.passing = new RecordBuffer(kernel, run + HEADROOM);
    this.held = new RecordBuffer(kernel, table + HEADROOM);
    this.index = new Region(kernel, table);
    this.scatter = new Scatter(kernel, run + HEADROOM);
    this.outputs = new Outputs(plan, workspace, this.scatter);
    this.joiner = new Joiner(kernel, plan.rules, this.outputs, workspace.tally.counters);
    this.sides = new SideReader(plan, workspace, this.outputs);
  }

  /** The address of an index of `size` bytes. */
  indexOf(size: number): number {
    this.index.ensure(size);
    return this.index.address;
  }
}

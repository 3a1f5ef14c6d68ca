import type { Split, Stage, Task } from "../../job/program.ts";
import { SIDE_NAMES } from "../plan/request.ts";
import { BAD_ROWS_OUTPUT } from "../plan/row-rules.ts";
import type { Partitioning } from "./scatter.ts";
import type { Toolkit } from "./toolkit.ts";

/** The map stage of a reduce-side join. A side's records go out on the channel of its name, which is their tag. */
export class PartitionStage implements Stage {
  private readonly kit: Toolkit;
  private readonly partitioning: Partitioning;

  constructor(kit: Toolkit, partitioning: Partitioning) {
    this.kit = kit;
    this.partitioning = partitioning;
  }

  async run(task: Task): Promise<void> {
    const { plan, outputs, sides, packer, passing } = this.kit;
    const { input } = (task.split as Split).file;
    outputs.begin(task, [BAD_ROWS_OUTPUT], task.number === 0 && !plan.checksKeys, false);
    await sides.readSplit(task, !plan.checksKeys, (file) => {
      packer.pack(file, passing);
      if (passing.used >= plan.sizes.run) this.spill(input);
      return task.pause();
    });
    if (passing.used > 0) this.spill(input);
    await outputs.end();
  }

  private spill(side: number): void {
    const { workspace, scatter, passing, joiner } = this.kit;
    const run = scatter.write(workspace.spill, passing.address, passing.end, joiner.keyOffset(side), this.partitioning);
    workspace.send(SIDE_NAMES[side], run);
    passing.used = 0;
  }
}

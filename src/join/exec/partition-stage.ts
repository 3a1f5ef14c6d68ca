import type { Stage, Task, TaskInput } from "../../engine/program.ts";
import { SIDE_NAMES } from "../options.ts";
import { BAD_ROWS_OUTPUT } from "../plan/output-formats.ts";
import type { JoinBuffers } from "./join-buffers.ts";
import type { Partitioning } from "./partition-writer.ts";
import { SketchWriter } from "./size-guard.ts";

/** The map stage of a reduce-side join. Each side has its own channel, so records need no tag for their side. */
export class PartitionStage implements Stage {
  private readonly sketches?: SketchWriter;
  private readonly buffers: JoinBuffers;
  private readonly partitioning: Partitioning;

  constructor(buffers: JoinBuffers, partitioning: Partitioning) {
    this.buffers = buffers;
    this.partitioning = partitioning;
    if (buffers.plan.enormousBytes) this.sketches = new SketchWriter(buffers);
  }

  async run(task: Task): Promise<void> {
    const { plan, outputs, sides, packer, streamBuffer } = this.buffers;
    const { input } = (task.input as TaskInput).split.file;
    outputs.begin(task, [BAD_ROWS_OUTPUT], task.number === 0 && !plan.checksKeys, false);
    await sides.readSplit(task, !plan.checksKeys, (file, reader) => {
      packer.pack(file, reader, streamBuffer);
      if (streamBuffer.used >= plan.sizes.run) this.spill(input);
      return task.pause();
    });
    if (streamBuffer.used > 0) this.spill(input);
    await outputs.end();
  }

  cleanup(): void {
    this.sketches?.flush();
  }

  private spill(side: number): void {
    const { workspace, partitioner, streamBuffer, joiner } = this.buffers;
    const { address, end } = streamBuffer;
    const sketch = this.sketches?.addressFor(side, streamBuffer.used);
    const run = partitioner.write(workspace.spill, address, end, joiner.keyOffset(side), this.partitioning, sketch);
    workspace.send(SIDE_NAMES[side], run);
    streamBuffer.used = 0;
  }
}

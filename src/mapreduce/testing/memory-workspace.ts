import { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { LastPosition, Run, SpillFile, Workspace } from "../../engine/program.ts";
import type { RecordLimit } from "../../format/layout.ts";
import { RowReader } from "../../format/text/text-reader.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { DataOutput } from "../../writable/data-output.ts";

/** A workspace that touches no file. */
export class MemoryWorkspace implements Workspace {
  readonly reader: RowReader;
  readonly metrics = new TaskMetrics();
  readonly position: LastPosition = { setOffset() {}, setKey() {} };
  readonly sent: (Run & { channel: string })[] = [];
  private readonly files: DataOutput[] = [];
  readonly spill = this.createSpill();

  constructor(limit: RecordLimit) {
    this.reader = new RowReader(new Kernel(), limit);
  }

  createSpill(): SpillFile {
    const file = new DataOutput();
    return {
      id: this.files.push(file) - 1,
      get size() {
        return file.length;
      },
      append: (bytes) => file.write(bytes),
      close() {},
    };
  }

  readSpill(file: number, into: Uint8Array, position: number): void {
    this.files[file].bytes.copy(into, 0, position, position + into.length);
  }

  send(channel: string, run: Run): void {
    this.sent.push({ ...run, channel });
  }
}

import { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { LastPosition, Run, SpillFile, Workspace } from "../../engine/program.ts";
import { ReadBuffers, type RecordLimit } from "../../format/read-buffers.ts";
import { readFully } from "../../fs/local/descriptor.ts";
import { TempFile } from "../../fs/local/temp-file.ts";
import type { Kernel } from "../../kernel/kernel.ts";

/** A workspace whose spill files are temporary files, known to other threads by their descriptors. */
export class DiskWorkspace implements Workspace, Disposable {
  readonly kernel: Kernel;
  readonly readBuffers: ReadBuffers;
  readonly metrics = new TaskMetrics();
  /** Every spill file so far, closed or not. */
  private readonly spills: SpillFile[] = [];
  private ownSpill?: SpillFile;
  private readonly tempDir: string;
  readonly position: LastPosition;
  readonly send: (channel: string, run: Run) => void;

  constructor(
    kernel: Kernel,
    limit: RecordLimit,
    tempDir: string,
    position: LastPosition,
    send: (channel: string, run: Run) => void,
  ) {
    this.tempDir = tempDir;
    this.position = position;
    this.send = send;
    this.kernel = kernel;
    this.readBuffers = new ReadBuffers(kernel, limit);
  }

  get spill(): SpillFile {
    this.ownSpill ??= this.createSpill();
    return this.ownSpill;
  }

  createSpill(): SpillFile {
    const spill = new TempFile(this.tempDir);
    this.spills.push(spill);
    return spill;
  }

  get spilledBytes(): number {
    return this.spills.reduce((bytes, { size }) => bytes + size, 0);
  }

  readSpill(file: number, into: Uint8Array, position: number): void {
    readFully("a spill file", file, into, position);
  }

  [Symbol.dispose](): void {
    this.ownSpill?.[Symbol.dispose]();
  }
}

import { GarbageLimit } from "../../engine/garbage.ts";
import { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { LastPosition, Run, Schedule, SpillFile, Workspace } from "../../engine/program.ts";
import { KB } from "../../errors/sizes.ts";
import { ReadBuffers } from "../../format/read-buffers.ts";
import { readFully } from "../../fs/local/descriptor.ts";
import { TempFile } from "../../fs/local/temp-file.ts";
import type { Kernel } from "../../kernel/kernel.ts";

const LARGE_READ_BYTES = 16 * KB;

/** A workspace whose spill files are temporary files, known to other threads by their descriptors. */
export class DiskWorkspace implements Workspace, Disposable {
  readonly kernel: Kernel;
  readonly readBuffers: ReadBuffers;
  readonly garbage: GarbageLimit;
  readonly metrics = new TaskMetrics();
  /** Every spill file so far, closed or not. */
  private readonly spills: SpillFile[] = [];
  private ownSpill?: SpillFile;
  private readonly tempDir: string;
  readonly position: LastPosition;
  readonly send: (channel: string, run: Run) => void;

  constructor(
    kernel: Kernel,
    { recordLimit, garbageBytes }: Schedule,
    tempDir: string,
    position: LastPosition,
    send: (channel: string, run: Run) => void,
  ) {
    this.tempDir = tempDir;
    this.position = position;
    this.send = send;
    this.kernel = kernel;
    this.readBuffers = new ReadBuffers(kernel, recordLimit);
    this.garbage = new GarbageLimit(garbageBytes);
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
    // A reducer may read any number of long values without a pause.
    if (into.length >= LARGE_READ_BYTES) this.garbage.check();
    readFully("a spill file", file, into, position);
  }

  [Symbol.dispose](): void {
    this.ownSpill?.[Symbol.dispose]();
  }
}

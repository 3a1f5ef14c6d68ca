import { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import {
  type LastPosition,
  MAP_STAGE,
  type Program,
  type Run,
  type Schedule,
  type SpillFile,
  type Workspace,
} from "../../engine/program.ts";
import {
  type SentRun,
  type StageExecutor,
  type StageRequest,
  type StageResult,
  segmentFinder,
} from "../../engine/stage-loop.ts";
import { openReader } from "../../format/formats.ts";
import { ReadBuffers } from "../../format/read-buffers.ts";
import { wholeFile } from "../../format/splits.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { DataOutput } from "../../writable/data-output.ts";

/** Runs tasks one after another on the calling thread, and touches no file. */
export class MemoryExecutor implements Workspace, StageExecutor {
  readonly kernel = new Kernel();
  readonly readBuffers: ReadBuffers;
  readonly metrics = new TaskMetrics();
  readonly position: LastPosition = { setOffset() {}, setKey() {} };
  /** The text that has been written to each output. */
  readonly outputs = new Map<string, string>();
  finishedTasks = 0;
  private sent: SentRun[] = [];
  private readonly program: Program;
  private readonly schedule: Schedule;
  private readonly files: DataOutput[] = [];
  readonly spill = this.createSpill();

  constructor(program: Program, schedule: Schedule) {
    this.program = program;
    this.schedule = schedule;
    this.readBuffers = new ReadBuffers(this.kernel, schedule.recordLimit);
  }

  /** Each file is one split. */
  async runStage(request: StageRequest): Promise<StageResult[]> {
    const { outputs } = this;
    const stage = this.program.stage(request.name, this);
    using _disposal = { [Symbol.dispose]: () => stage.dispose?.() };
    await stage.setup?.();
    const segmentsOf = segmentFinder(this, request);
    this.sent = [];
    for (this.finishedTasks = 0; this.finishedTasks < request.tasks; this.finishedTasks++) {
      const number = this.finishedTasks;
      const file = request.name === MAP_STAGE ? this.schedule.files[number] : undefined;
      await stage.run({
        number,
        input: file && { split: wholeFile(file), reader: await openReader(file, this.readBuffers) },
        segments: (channel) => segmentsOf(channel, number),
        write: (name, bytes) => void outputs.set(name, (outputs.get(name) ?? "") + Buffer.from(bytes).toString()),
        pause() {},
      });
    }
    await stage.cleanup?.();
    return [{ sent: this.sent, metrics: this.metrics.toJSON() }];
  }

  createSpill(): SpillFile {
    const file = new DataOutput();
    return {
      id: this.files.push(file) - 1,
      get size() {
        return file.length;
      },
      append: (bytes) => file.write(bytes),
      [Symbol.dispose]() {},
    };
  }

  readSpill(file: number, into: Uint8Array, position: number): void {
    this.files[file].bytes.copy(into, 0, position, position + into.length);
  }

  send(channel: string, run: Run): void {
    this.sent.push({ ...run, channel, task: this.finishedTasks });
  }
}

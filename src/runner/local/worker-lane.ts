import { Worker } from "node:worker_threads";
import { clamp, MB } from "../../errors/sizes.ts";
import type { Resources } from "../../job/runner.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { HEAP_FULL_EXIT } from "./heap-guard.ts";
import type { StageOrder, StageResult } from "./lane.ts";
import type { Relay } from "./ordered-writer.ts";
import { withOwnOptimiser } from "./own-optimiser.ts";
import type { Boot, Briefing, Relayed } from "./worker.ts";

/** Threads started ahead of the run that will use them. */
const spares: WorkerLane[] = [];
const MOST_SPARES = 2;
/** V8's young generation, in megabytes. */
const SMALLEST_NURSERY = 6;
const LARGEST_NURSERY = 24;
/** The address space for a thread's compiled code. V8's default of 512 MB counts against YARN's limit and ulimit -v. */
const CODE_RANGE_MB = 64;

/** Has the code that Node gives its own such error. */
function outOfMemory(): Error {
  const error = new Error("it ran out of memory; raise --memory, or ulimit -v if that is set");
  return Object.assign(error, { code: "ERR_WORKER_OUT_OF_MEMORY" });
}

/** A lane on a worker thread, as the caller's thread sees it. */
export class WorkerLane {
  /** Resolves when the thread has ended, with the error that ended it, if any. */
  readonly ended: Promise<unknown>;
  private readonly worker: Worker;
  private isIdle = true;

  /** `heapBytes` covers both of V8's generations. */
  private constructor(private readonly heapBytes?: number) {
    const megabytes = heapBytes ? heapBytes / MB : 4096;
    // Without user code, the work is in the kernel, and a larger nursery would only fill with garbage.
    const young = heapBytes ? clamp(megabytes / 4, SMALLEST_NURSERY, LARGEST_NURSERY) : SMALLEST_NURSERY;
    const resourceLimits = {
      maxYoungGenerationSizeMb: young,
      maxOldGenerationSizeMb: megabytes - young,
      codeRangeSizeMb: CODE_RANGE_MB,
    };
    const workerData: Boot = { runsUserCode: heapBytes !== undefined };
    // The caller's flags, such as a loader for its own TypeScript, would only slow the start.
    const start = (): Worker =>
      new Worker(new URL("./worker.cjs", import.meta.url), { resourceLimits, execArgv: [], workerData });
    this.worker = workerData.runsUserCode ? withOwnOptimiser(start) : start();
    this.ended = new Promise((resolve) => {
      let failure: unknown;
      this.worker.on("error", (error) => {
        failure = error;
      });
      this.worker.on("exit", (code) => resolve(code === HEAP_FULL_EXIT ? outOfMemory() : failure));
    });
  }

  /** Lets threads boot while the caller prepares a run. They keep no process alive. Returns what ends unused ones. */
  static warmUp({ threads, heapBytes }: Pick<Resources, "threads" | "heapBytes">): () => void {
    const count = Math.max(0, Math.min(threads, MOST_SPARES) - spares.length);
    const started = Array.from({ length: count }, () => new WorkerLane(heapBytes));
    for (const { worker } of started) worker.unref();
    spares.push(...started);
    return () => {
      for (const spare of started.filter((lane) => spares.includes(lane))) {
        spares.splice(spares.indexOf(spare), 1);
        spare.worker.terminate();
      }
    };
  }

  static start(briefing: Briefing, heapBytes?: number): WorkerLane {
    let lane = spares.shift();
    if (!lane || lane.heapBytes !== heapBytes) {
      lane?.worker.terminate();
      lane = new WorkerLane(heapBytes);
    }
    lane.worker.ref();
    lane.worker.postMessage({ ...briefing, kernel: Kernel.code });
    return lane;
  }

  /** Stays pending if the thread dies. */
  runStage(order: StageOrder, relay: Relay): Promise<StageResult> {
    const { worker } = this;
    this.isIdle = false;
    worker.postMessage(order);
    const answer = (spare?: ArrayBuffer): void => worker.postMessage({ spare } satisfies Relayed, spare && [spare]);
    return new Promise((resolve, reject) => {
      worker.removeAllListeners("message").on("message", (message) => {
        if ("bytes" in message) relay(message.output, message.bytes).then(answer, reject);
        else {
          this.isIdle = true;
          resolve(message);
        }
      });
    });
  }

  async close(): Promise<void> {
    if (this.isIdle) this.worker.postMessage("close");
    else this.worker.terminate();
    await this.ended;
  }
}

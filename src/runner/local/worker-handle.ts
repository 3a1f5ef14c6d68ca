import { Worker } from "node:worker_threads";
import type { Resources } from "../../engine/runner.ts";
import { clamp, MB } from "../../errors/sizes.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { HEAP_FULL_EXIT } from "./heap-guard.ts";
import type { Relay } from "./ordered-writer.ts";
import { withOwnOptimiser } from "./own-optimiser.ts";
import type { StageRequest, StageResult } from "./task-thread.ts";
import type { Boot, Relayed, WorkerSpec } from "./worker-main.ts";

/** Threads started ahead of the run that will use them. */
const spares: WorkerHandle[] = [];
const MOST_SPARES = 2;
/** V8's young generation, in megabytes. */
const SMALLEST_NURSERY = 6;
const LARGEST_NURSERY = 24;

/** Has the code that Node gives its own such error. */
function outOfMemory(): Error {
  const error = new Error("it ran out of memory; raise --memory, or ulimit -v if that is set");
  return Object.assign(error, { code: "ERR_WORKER_OUT_OF_MEMORY" });
}

/** A thread on a worker thread, as the caller's thread sees it. */
export class WorkerHandle {
  /** Resolves when the thread has ended, with the error that ended it, if any. */
  readonly ended: Promise<unknown>;
  private readonly worker: Worker;
  private isIdle = true;
  private readonly heapBytes?: number;

  /** `heapBytes` covers both of V8's generations. */
  private constructor(heapBytes?: number) {
    this.heapBytes = heapBytes;
    const megabytes = heapBytes ? heapBytes / MB : 4096;
    // Without user code, the work is in the kernel, and a larger nursery would only fill with garbage.
    const young = heapBytes ? clamp(megabytes / 4, SMALLEST_NURSERY, LARGEST_NURSERY) : SMALLEST_NURSERY;
    const resourceLimits = { maxYoungGenerationSizeMb: young, maxOldGenerationSizeMb: megabytes - young };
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
    const started = Array.from({ length: count }, () => new WorkerHandle(heapBytes));
    for (const { worker } of started) worker.unref();
    spares.push(...started);
    return () => {
      for (const spare of started.filter((thread) => spares.includes(thread))) {
        spares.splice(spares.indexOf(spare), 1);
        spare.worker.terminate();
      }
    };
  }

  static start(workerSpec: WorkerSpec, heapBytes?: number): WorkerHandle {
    let thread = spares.shift();
    if (!thread || thread.heapBytes !== heapBytes) {
      thread?.worker.terminate();
      thread = new WorkerHandle(heapBytes);
    }
    thread.worker.ref();
    thread.worker.postMessage({ ...workerSpec, kernel: Kernel.code });
    return thread;
  }

  /** Stays pending if the thread dies. */
  runStage(order: StageRequest, relay: Relay): Promise<StageResult> {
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

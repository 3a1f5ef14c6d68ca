import { Worker } from "node:worker_threads";
import { WORKER_ENTRY } from "../../engine/package-files.ts";
import type { Resources } from "../../engine/runner.ts";
import type { StageRequest, StageResult } from "../../engine/stage-loop.ts";
import { clamp, MB } from "../../errors/sizes.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { assertAddressSpaceFor, CODE_RANGE_MB } from "./address-space.ts";
import { HEAP_FULL_EXIT } from "./heap-guard.ts";
import type { StreamWriter } from "./ordered-writer.ts";
import { createPrintBacklog, writePrinted } from "./printing.ts";
import type { WorkerBoot, WorkerSpec, WriteAck } from "./worker-main.ts";

/** Threads started ahead of the run that will use them. */
const spares: WorkerHandle[] = [];
/** Threads that have not reserved their address space yet. */
const starting = new Set<WorkerHandle>();
const MOST_SPARES = 2;
/** V8's young generation, in megabytes. */
const SMALLEST_YOUNG_MB = 6;
const LARGEST_YOUNG_MB = 24;

/** Uses the same code as Node's own out-of-memory error for a worker. */
function outOfMemory(): Error {
  const error = new Error("it ran out of memory; raise --memory, or ulimit -v if that is set");
  return Object.assign(error, { code: "ERR_WORKER_OUT_OF_MEMORY" });
}

/** The calling thread's handle on a worker thread. */
export class WorkerHandle {
  /** Resolves when the thread has ended, with the error that ended it, if any. */
  readonly ended: Promise<unknown>;
  private readonly worker: Worker;
  private isIdle = true;
  /** Gets every message but prints. */
  private onMessage?: (message: StageResult | { output: string; bytes: Uint8Array<ArrayBuffer> }) => void;
  private readonly boot: WorkerBoot;

  private constructor(boot: WorkerBoot) {
    this.boot = boot;
    // The size covers both of V8's generations.
    const heapBytes = boot.userCode?.heapBytes;
    const megabytes = heapBytes ? heapBytes / MB : 4096;
    // Without user code, the work is in the kernel, and a larger young generation would only fill with garbage.
    const young = heapBytes ? clamp(megabytes / 4, SMALLEST_YOUNG_MB, LARGEST_YOUNG_MB) : SMALLEST_YOUNG_MB;
    const resourceLimits = {
      maxYoungGenerationSizeMb: young,
      maxOldGenerationSizeMb: megabytes - young,
      codeRangeSizeMb: CODE_RANGE_MB,
    };
    const printBacklog = createPrintBacklog();
    assertAddressSpaceFor(1 + starting.size);
    // The caller's flags, such as a loader for its own TypeScript, would only slow the start.
    this.worker = new Worker(WORKER_ENTRY, { resourceLimits, execArgv: [], workerData: { ...boot, printBacklog } });
    this.worker.on("message", (message) =>
      "stream" in message ? writePrinted(message, printBacklog) : this.onMessage?.(message),
    );
    starting.add(this);
    for (const event of ["online", "exit"]) this.worker.once(event, () => starting.delete(this));
    this.ended = new Promise((resolve) => {
      let failure: unknown;
      this.worker.on("error", (error) => {
        failure = error;
      });
      this.worker.on("exit", (code) => resolve(code === HEAP_FULL_EXIT ? outOfMemory() : failure));
    });
  }

  /** Implements `Runner.warmUp`. The spare threads do not keep the process alive. */
  static warmUp(
    program: WorkerBoot["program"],
    { threads, userCode }: Pick<Resources, "threads" | "userCode">,
  ): Disposable {
    const count = Math.max(0, Math.min(threads, MOST_SPARES) - spares.length);
    const started = Array.from({ length: count }, () => new WorkerHandle({ program, userCode }));
    for (const { worker } of started) worker.unref();
    spares.push(...started);
    return {
      [Symbol.dispose]() {
        for (const spare of started.filter((thread) => spares.includes(thread))) {
          spares.splice(spares.indexOf(spare), 1);
          spare.worker.terminate();
        }
      },
    };
  }

  static start(workerSpec: WorkerSpec, userCode: Resources["userCode"]): WorkerHandle {
    const { program } = workerSpec.spec;
    let thread = spares.shift();
    if (thread?.boot.program !== program || thread.boot.userCode?.heapBytes !== userCode?.heapBytes) {
      thread?.worker.terminate();
      thread = new WorkerHandle({ program, userCode });
    }
    thread.worker.ref();
    thread.worker.postMessage({ ...workerSpec, kernel: Kernel.code });
    return thread;
  }

  /** Stays pending if the thread dies. */
  runStage(request: StageRequest, relay: StreamWriter): Promise<StageResult> {
    const { worker } = this;
    this.isIdle = false;
    worker.postMessage(request);
    const answer = (spare?: ArrayBuffer): void => worker.postMessage({ spare } satisfies WriteAck, spare && [spare]);
    return new Promise((resolve, reject) => {
      this.onMessage = (message) => {
        if ("bytes" in message) relay(message.output, message.bytes).then(answer, reject);
        else {
          this.isIdle = true;
          resolve(message);
        }
      };
    });
  }

  ref(): void {
    this.worker.ref();
  }

  unref(): void {
    this.worker.unref();
  }

  async close(): Promise<void> {
    if (this.isIdle) this.worker.postMessage("close");
    else this.worker.terminate();
    await this.ended;
  }
}

import { Worker } from "node:worker_threads";
import { clamp, MB } from "../../errors/sizes.ts";
import type { StageOrder, StageResult } from "./lane.ts";
import type { Briefing } from "./worker.ts";

/** A lane on a worker thread, as the caller's thread sees it. */
export class WorkerLane {
  /** Resolves when the thread has ended, with the error that ended it, if any. */
  readonly ended: Promise<unknown>;
  private readonly worker: Worker;
  private isIdle = true;

  /** `heapBytes` covers both of V8's generations. */
  constructor(briefing: Briefing, heapBytes = 4096 * MB) {
    const young = clamp(heapBytes / MB / 4, 6, 24);
    const resourceLimits = { maxYoungGenerationSizeMb: young, maxOldGenerationSizeMb: heapBytes / MB - young };
    // The caller's flags, such as a loader for its own TypeScript, would only slow the start.
    this.worker = new Worker(new URL("./worker.js", import.meta.url), { resourceLimits, execArgv: [] });
    this.worker.postMessage(briefing);
    this.ended = new Promise((resolve) => {
      let failure: unknown;
      this.worker.on("error", (error) => {
        failure = error;
      });
      this.worker.on("exit", () => resolve(failure));
    });
  }

  /** Stays pending if the thread dies. */
  runStage(order: StageOrder): Promise<StageResult> {
    this.isIdle = false;
    this.worker.postMessage(order);
    return new Promise((resolve) => {
      this.worker.once("message", (result) => {
        this.isIdle = true;
        resolve(result);
      });
    });
  }

  async close(): Promise<void> {
    if (this.isIdle) this.worker.postMessage("close");
    else this.worker.terminate();
    await this.ended;
  }
}

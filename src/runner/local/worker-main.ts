// A worker thread. It is sent a WorkerSpec, then a StageRequest for each stage, then "close".
// It answers each order with a StageResult. Bytes for a stream it posts too, and waits for a Relayed.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { ProgramLoader, ProgramSpec } from "../../engine/program.ts";
import { JobError } from "../../errors/errors.ts";
import { serializeError } from "../../errors/serialize.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { guardHeap } from "./heap-guard.ts";
import type { Relay } from "./ordered-writer.ts";
import { SharedPosition } from "./shared-position.ts";
import { EVERY_TASK, SharedTaskState } from "./shared-task-state.ts";
import { type StageRequest, type StageResult, TaskThread, type ThreadSetup } from "./task-thread.ts";

/** What a thread knows from its start. */
export interface Boot {
  runsUserCode: boolean;
}

export interface WorkerSpec {
  setup: ThreadSetup;
  spec: ProgramSpec;
  state: SharedArrayBuffer;
  position: SharedArrayBuffer;
}

export interface Relayed {
  spare: ArrayBuffer | undefined;
}

export function serveWorker(loadProgram: ProgramLoader): void {
  const port = parentPort as MessagePort;
  const { runsUserCode } = workerData as Boot;
  if (runsUserCode) guardHeap();
  let relayed = (_spare?: ArrayBuffer): void => {};

  function relay(output: string, bytes: Uint8Array<ArrayBuffer>): ReturnType<Relay> {
    port.postMessage({ output, bytes }, [bytes.buffer]);
    return new Promise((resolve) => {
      relayed = resolve;
    });
  }

  async function createThread({ setup, spec, state, position }: WorkerSpec): Promise<TaskThread> {
    return new TaskThread(
      setup,
      await loadProgram(spec),
      new SharedTaskState(state, true),
      new SharedPosition(position),
      relay,
    );
  }

  port.once("message", ({ kernel, ...workerSpec }: WorkerSpec & { kernel: object }) => {
    // Under the heap guard, V8 would not optimise a kernel that this thread compiled itself.
    Kernel.code = kernel;
    const thread = createThread(workerSpec);
    const notStarted = thread.then(
      () => undefined,
      (error): StageResult => ({
        sent: [],
        metrics: { counters: {}, warnings: [] },
        failure: { task: EVERY_TASK, error: serializeError(error) },
      }),
    );
    port.on("message", async (order: StageRequest | Relayed | "close") => {
      // Exiting closes the thread's files and flushes what user code printed, whatever timers that code left.
      if (order === "close") process.exit();
      if ("spare" in order) return relayed(order.spare);
      // With the port out of the count, the event loop runs dry if user code waits for what cannot come.
      if (runsUserCode) port.unref();
      port.postMessage((await notStarted) ?? (await (await thread).runStage(order)));
      port.ref();
    });
  });

  process.on("beforeExit", () => {
    throw new JobError("it waits for a promise that nothing will settle");
  });
}

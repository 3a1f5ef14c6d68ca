// A worker thread. It is sent a WorkerSpec, then a StageRequest for each stage, then "close".
// It answers each request with a StageResult. It also posts bytes for stream outputs, and waits for a WriteAck.
import { setSourceMapsSupport } from "node:module";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { enableCollector } from "../../engine/garbage.ts";
import type { ProgramSpec, ProgramTable } from "../../engine/program.ts";
import type { Resources } from "../../engine/runner.ts";
import type { StageRequest, StageResult } from "../../engine/stage-loop.ts";
import { JobError } from "../../errors/errors.ts";
import { serializeError } from "../../errors/serialize.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { guardHeap } from "./heap-guard.ts";
import { assertHeapSize } from "./heap-size.ts";
import { guardLargeTexts } from "./large-texts.ts";
import type { StreamWriter } from "./ordered-writer.ts";
import { type PrintBacklog, sendPrints } from "./printing.ts";
import { SharedPosition } from "./shared-position.ts";
import { EVERY_TASK, SharedTaskState } from "./shared-task-state.ts";
import { TaskThread, type ThreadSetup } from "./task-thread.ts";

/** The `workerData` that a thread starts with, before it is given a run. */
export type WorkerBoot = Pick<ProgramSpec, "program"> & Pick<Resources, "userCode">;

export interface WorkerSpec {
  setup: ThreadSetup;
  spec: ProgramSpec;
  state: SharedArrayBuffer;
  position: SharedArrayBuffer;
  collectsGarbage: boolean;
}

export interface WriteAck {
  spare: ArrayBuffer | undefined;
}

export function serveWorker(programs: ProgramTable): void {
  const port = parentPort as MessagePort;
  const { program, userCode, printBacklog } = workerData as WorkerBoot & { printBacklog: PrintBacklog };
  // The code is loaded while the caller's thread still prepares the run.
  const loading = programs[program]();
  if (userCode) {
    guardHeap();
    guardLargeTexts();
    sendPrints(port, printBacklog);
    setSourceMapsSupport(true, { nodeModules: true });
  }
  let onWriteAck = (_spare?: ArrayBuffer): void => {};

  function writeStream(output: string, bytes: Uint8Array<ArrayBuffer>): ReturnType<StreamWriter> {
    port.postMessage({ output, bytes }, [bytes.buffer]);
    return new Promise((resolve) => {
      onWriteAck = resolve;
    });
  }

  async function createThread({ setup, spec, state, position, collectsGarbage }: WorkerSpec): Promise<TaskThread> {
    if (userCode?.isLimited) assertHeapSize(userCode.heapBytes);
    if (collectsGarbage) enableCollector();
    return new TaskThread(
      setup,
      await (await loading).createProgram(spec.data as never),
      new SharedTaskState(state, true),
      new SharedPosition(position),
      writeStream,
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
    port.on("message", async (request: StageRequest | WriteAck | "close") => {
      // Exiting closes the thread's files, whatever timers user code left.
      if (request === "close") process.exit();
      if ("spare" in request) return onWriteAck(request.spare);
      // With the port unreferenced, "beforeExit" fires if user code awaits a promise that can never settle.
      if (userCode) port.unref();
      port.postMessage((await notStarted) ?? (await (await thread).runStage(request)));
      port.ref();
    });
  });

  process.on("beforeExit", () => {
    throw new JobError("it waits for a promise that nothing will settle");
  });
}

// A worker thread. It is sent a Briefing, then a StageOrder for each stage, then "close".
// It answers each order with a StageResult. Bytes for a stream it posts too, and waits for a Relayed.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { JobError } from "../../errors/errors.ts";
import { packError } from "../../errors/transport.ts";
import type { ProgramLoader, Recipe } from "../../job/program.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { Board, EVERY_TASK } from "./board.ts";
import { guardHeap } from "./heap-guard.ts";
import { Lane, type LaneSetup, type StageOrder, type StageResult } from "./lane.ts";
import type { Relay } from "./ordered-writer.ts";
import { SharedTrail } from "./shared-trail.ts";

/** What a thread knows from its start. */
export interface Boot {
  runsUserCode: boolean;
}

export interface Briefing {
  setup: LaneSetup;
  recipe: Recipe;
  board: SharedArrayBuffer;
  trail: SharedArrayBuffer;
}

export interface Relayed {
  spare: ArrayBuffer | undefined;
}

export function serveLane(loadProgram: ProgramLoader): void {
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

  async function createLane({ setup, recipe, board, trail }: Briefing): Promise<Lane> {
    return new Lane(setup, await loadProgram(recipe), new Board(board, true), new SharedTrail(trail), relay);
  }

  port.once("message", ({ kernel, ...briefing }: Briefing & { kernel: object }) => {
    // Under the heap guard, V8 would not optimise a kernel that this thread compiled itself.
    Kernel.code = kernel;
    const lane = createLane(briefing);
    const notStarted = lane.then(
      () => undefined,
      (error): StageResult => ({
        sent: [],
        tally: { counters: {}, warnings: [] },
        failure: { task: EVERY_TASK, error: packError(error) },
      }),
    );
    port.on("message", async (order: StageOrder | Relayed | "close") => {
      // Exiting closes the thread's files and flushes what user code printed, whatever timers that code left.
      if (order === "close") process.exit();
      if ("spare" in order) return relayed(order.spare);
      // With the port out of the count, the event loop runs dry if user code waits for what cannot come.
      if (runsUserCode) port.unref();
      port.postMessage((await notStarted) ?? (await (await lane).runStage(order)));
      port.ref();
    });
  });

  process.on("beforeExit", () => {
    throw new JobError("it waits for a promise that nothing will settle");
  });
}

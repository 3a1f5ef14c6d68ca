// The entry point of a worker thread. It is sent a Briefing, then a StageOrder for each stage, then "close".
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { packError } from "../../errors/transport.ts";
import { loadProgram, type Recipe } from "../../job/program.ts";
import { Board, EVERY_TASK } from "./board.ts";
import { Lane, type LaneSetup, type StageOrder, type StageResult } from "./lane.ts";
import { SharedTrail } from "./shared-trail.ts";

export interface Briefing {
  setup: LaneSetup;
  recipe: Recipe;
  board: SharedArrayBuffer;
  trail: SharedArrayBuffer;
}

const port = parentPort as MessagePort;
// Loading the program's code need not wait for the briefing. A failure shows again when the lane is created.
import(workerData).catch(() => {});

async function createLane({ setup, recipe, board, trail }: Briefing): Promise<Lane> {
  return new Lane(setup, await loadProgram(recipe), new Board(board, true), new SharedTrail(trail));
}

port.once("message", (briefing: Briefing) => {
  const lane = createLane(briefing);
  const notStarted = lane.then(
    () => undefined,
    (error): StageResult => ({
      sent: [],
      tally: { counters: {}, warnings: [] },
      failure: { task: EVERY_TASK, error: packError(error) },
    }),
  );
  port.on("message", async (order: StageOrder | "close") => {
    // Exiting closes the thread's files and flushes what user code printed, whatever timers that code left.
    if (order === "close") process.exit();
    port.postMessage((await notStarted) ?? (await (await lane).runStage(order)));
  });
});

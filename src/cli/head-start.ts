// A thread takes longer to boot than the command takes to read its options and plan. So when the command line
// looks like a large join with default resources, one is started before anything else is loaded.
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { INPUT_PER_THREAD } from "../join/plan/budget.ts";
import { JOIN_PROGRAM } from "../launch/execute-join.ts";
import { WorkerLane } from "../runner/local/worker-lane.ts";

function isLargeFile(path: string): boolean {
  try {
    return statSync(path).size >= 2 * INPUT_PER_THREAD;
  } catch {
    return false;
  }
}

const [command, ...args] = process.argv.slice(2);
const hasOwnResources = args.some((arg) => /^--(memory|threads|runner|explain)/.test(arg));
if (command === "join" && !hasOwnResources && args.slice(0, 2).some(isLargeFile) && availableParallelism() > 1) {
  WorkerLane.warmUp(JOIN_PROGRAM, { threads: 1 });
}

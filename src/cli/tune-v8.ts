// In the command, V8 is ours to tune for a join.
import { setFlagsFromString } from "node:v8";
import { type LimitOptions, Limits } from "../engine/memory-budget.ts";
import { MB } from "../errors/sizes.ts";
import { collectGarbage } from "../fs/garbage.ts";
import type { JoinOptions } from "../join/options.ts";

const TIGHTEST = 80 * MB;
/**
 * V8's flags, each with the `--memory` up to which it is set. Its nursery may grow by 30 MB and its optimiser takes
 * about 4. A join can do without both, since its loops are in the kernel.
 */
const SAVINGS = { "--semi-space-growth-factor=1": 256 * MB, "--no-opt": TIGHTEST };
/** Under the tightest limits there is no room for the dead objects that V8 would leave in its old generation. */
const COLLECTION_MILLISECONDS = 250;

export function fitV8ToMemory(options: LimitOptions): void {
  const { memory } = new Limits(options, 0);
  if (memory <= TIGHTEST) setInterval(collectGarbage, COLLECTION_MILLISECONDS).unref();
  const flags = Object.entries(SAVINGS).flatMap(([flag, most]) => (memory <= most ? flag : []));
  if (flags.length === 0) return;
  const set = (): void => setFlagsFromString(flags.join(" "));
  set();
  // Setting up a thread's heap puts the growth factor back to 2.
  process.on("worker", (worker) => worker.once("online", set));
}

/** From the start of the first stage. Threads must have booted by then, since a changed flag voids all cached code. */
const REST_FROM_MILLISECONDS = 50;
const REST_UNTIL_MILLISECONDS = 600;

/**
 * Optimising the JavaScript around the kernel takes a twentieth of a short join's time, and repays only a long one.
 * Returns what to call on progress.
 */
export function restingOptimiser(options: JoinOptions): () => void {
  // Setting rows aside is JavaScript's work.
  let isSettled = options.badRows !== undefined || new Limits(options, 0).memory <= TIGHTEST;
  return () => {
    if (isSettled) return;
    isSettled = true;
    setTimeout(setFlagsFromString, REST_FROM_MILLISECONDS, "--no-opt").unref();
    setTimeout(setFlagsFromString, REST_UNTIL_MILLISECONDS, "--opt").unref();
  };
}

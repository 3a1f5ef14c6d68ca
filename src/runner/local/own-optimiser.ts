import { setFlagsFromString } from "node:v8";
import type { Worker } from "node:worker_threads";

let booting = 0;

/**
 * Starts a thread that stops to optimise its code. V8 would do that in the background, and where every core has a
 * task, the slow code that runs meanwhile only takes the compiler's time.
 */
export function withOwnOptimiser(start: () => Worker): Worker {
  // V8 reads this while it sets up a thread, so the caller's later threads get its default again.
  if (booting++ === 0) setFlagsFromString("--no-concurrent-recompilation");
  const booted = (): void => {
    if (--booting === 0) setFlagsFromString("--concurrent-recompilation");
  };
  try {
    const worker = start();
    new Promise((resolve) => worker.once("online", resolve).once("exit", resolve)).then(booted);
    return worker;
  } catch (error) {
    booted();
    throw error;
  }
}

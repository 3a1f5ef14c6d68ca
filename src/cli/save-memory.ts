// Makes V8 keep to `--memory`. Only the command may set V8's flags, because the process is its own.
import { collectGarbage, enableCollector } from "../engine/garbage.ts";
import { MB, parseSize } from "../errors/sizes.ts";

/** Each of these, as set in NODE_OPTIONS, overrides the heap limit of every new thread. 0 means that it is not set. */
const HEAP_SIZE_FLAGS = ["max-old-space-size", "max-semi-space-size", "max-heap-size", "initial-old-space-size"];

const SAVING_FLAGS = [
  // This thread has no heap limit, and its young generation would grow from 2 MB to 64 MB.
  "--semi-space-growth-factor=1",
  // A user's code needs a young generation, so a new thread starts with the largest that its limit allows.
  "--min-semi-space-size=8",
  // For engine/garbage.ts, which must see at once what a collection has freed.
  "--expose-gc",
  "--no-concurrent-array-buffer-sweeping",
];
/** Collects the old generation before it has grown much. */
const FREQUENT_COLLECTION = "--optimize-for-size";
/** That can triple the time of a user's code that keeps much in its heap, so a job gets it only below this limit. */
const TIGHT_JOB_MEMORY = 256 * MB;

function setFlags(...flags: string[]): void {
  process.getBuiltinModule("node:v8").setFlagsFromString(flags.join(" "));
}

/** Lets the budget size the heaps of threads that start from now on, whatever flags Node was started with. */
export function ignoreHeapSizeFlags(): void {
  setFlags(...HEAP_SIZE_FLAGS.map((flag) => `--${flag}=0`));
}

/** Keeps garbage small in this thread, and in those that start from now on. It does nothing without a limit. */
export function saveMemory(program: "job" | "join", memory: string | number | undefined): void {
  if (memory === undefined) return;
  ignoreHeapSizeFlags();
  setFlags(...SAVING_FLAGS);
  if (program === "join" || parseSize(memory, "--memory") < TIGHT_JOB_MEMORY) setFlags(FREQUENT_COLLECTION);
  enableCollector();
  // Until its first full collection, V8 lets the old generation grow regardless of these flags.
  collectGarbage();
}

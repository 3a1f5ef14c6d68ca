// V8 lets tens of megabytes of dead buffers pile up before it looks at them, which a small `--memory` cannot afford.
import { createRequire } from "node:module";
import { MB } from "../errors/sizes.ts";

const BYTES_PER_COLLECTION = MB;
/** A full collection takes time in proportion to the heap, which in the library is the caller's. */
const SMALL_HEAP = 32 * MB;

type Collector = (options?: { type: "minor" }) => void;

let collector: Collector | undefined;
let dropped = 0;
/** The fewest bytes that buffers have taken since the last full collection. */
let fewest = Number.POSITIVE_INFINITY;

/** Node hands out V8's collector only to a context that is made while this flag is set. */
function exposeCollector(): Collector {
  const require = createRequire(import.meta.url);
  const { setFlagsFromString }: typeof import("node:v8") = require("node:v8");
  setFlagsFromString("--expose-gc");
  const exposed = require("node:vm").runInNewContext("gc");
  setFlagsFromString("--no-expose-gc");
  return exposed;
}

/** Frees all that this thread no longer uses, or with "minor" only what was short-lived, which is far quicker. */
export function collectGarbage(...options: Parameters<Collector>): void {
  collector ??= (globalThis.gc as Collector | undefined) ?? exposeCollector();
  collector(...options);
}

/** Call for each short-lived buffer of a stream, best once it has been let go. */
export function noteGarbage(bytes: number): void {
  dropped += bytes;
  if (dropped < BYTES_PER_COLLECTION) return;
  // A buffer that happens to outlive two quick collections is freed only by a full one.
  const { arrayBuffers, heapUsed } = process.memoryUsage();
  const needsFull = arrayBuffers > fewest + 2 * dropped && heapUsed < SMALL_HEAP;
  fewest = needsFull ? Number.POSITIVE_INFINITY : Math.min(fewest, arrayBuffers);
  dropped = 0;
  if (needsFull) collectGarbage();
  else collectGarbage({ type: "minor" });
}

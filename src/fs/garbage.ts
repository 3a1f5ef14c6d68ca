// V8 lets tens of megabytes of dead buffers pile up before it looks at them, which a small `--memory` cannot afford.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { clamp, MB } from "../errors/sizes.ts";

/** Dead buffers may take this part of the memory, within bounds. Collecting more rarely gains no time. */
const ALLOWED_PART = 1 / 128;
const LEAST_ALLOWED = MB;
const MOST_ALLOWED = 8 * MB;
/** Those that have outlived quick collections may take this part, up to a bound. */
const SURVIVORS_PART = 1 / 64;
const MOST_SURVIVORS = 32 * MB;
/** A full collection takes time in proportion to the heap, which in the library is the caller's. */
const SMALL_HEAP = 32 * MB;

type Collector = (options?: { type: "minor" }) => void;

let collector: Collector | undefined;

/** Node hands out V8's collector only to a context that is made while this flag is set. */
function exposeCollector(): Collector {
  setFlagsFromString("--expose-gc");
  const exposed = runInNewContext("gc");
  setFlagsFromString("--no-expose-gc");
  return exposed;
}

/** Frees all that this thread no longer uses, or with "minor" only what was short-lived, which is far quicker. */
export function collectGarbage(...options: Parameters<Collector>): void {
  collector ??= (globalThis.gc as Collector | undefined) ?? exposeCollector();
  collector(...options);
}

/** Has the buffers that a stream leaves behind collected in time. */
export class Garbage {
  /** The bytes that may pile up. */
  readonly allowed: number;
  private readonly survivors: number;
  private dropped = 0;
  /** The fewest bytes that buffers have taken since the last full collection. */
  private fewest = Number.POSITIVE_INFINITY;

  constructor(memory: number) {
    this.allowed = clamp(memory * ALLOWED_PART, LEAST_ALLOWED, MOST_ALLOWED);
    this.survivors = Math.min(memory * SURVIVORS_PART, MOST_SURVIVORS);
  }

  /** Call for each short-lived buffer, best once it has been let go. */
  note(bytes: number): void {
    this.dropped += bytes;
    if (this.dropped < this.allowed) return;
    // A buffer that happens to outlive two quick collections is freed only by a full one.
    const { arrayBuffers, heapUsed } = process.memoryUsage();
    const needsFull = arrayBuffers > this.fewest + Math.max(2 * this.dropped, this.survivors) && heapUsed < SMALL_HEAP;
    this.fewest = needsFull ? Number.POSITIVE_INFINITY : Math.min(this.fewest, arrayBuffers);
    this.dropped = 0;
    if (needsFull) collectGarbage();
    else collectGarbage({ type: "minor" });
  }
}

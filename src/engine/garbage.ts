// V8 lets tens of megabytes of dead buffers pile up in each thread, and a finished run's kernel with them. Under
// `--memory`, the command therefore has V8 expose its collector (cli/save-memory.ts). Elsewhere nothing here acts.

let collector: ((options?: { type: "minor" }) => void) | undefined;

/** Lets this thread collect its garbage. V8's flag `--expose-gc` must be set. */
export function enableCollector(): void {
  // Only a context that is made after the flag was set has the function.
  collector = process.getBuiltinModule("node:vm").runInNewContext("gc");
  // A new thread has it as a global too, which a user's code must not find.
  if (globalThis.gc) globalThis.gc = undefined;
}

export function hasCollector(): boolean {
  return collector !== undefined;
}

export function collectGarbage(): void {
  collector?.();
}

/** Collects a thread's garbage whenever its buffers and long strings, which lie outside its heap, grow too much. */
export class GarbageLimit {
  private lowest = Number.POSITIVE_INFINITY;
  private readonly v8 = collector && process.getBuiltinModule("node:v8");
  private readonly bytes: number;

  constructor(bytes = Number.POSITIVE_INFINITY) {
    this.bytes = bytes;
  }

  /** Takes under a microsecond unless it collects. */
  check(): void {
    if (!this.v8) return;
    if (this.growth(this.v8) <= this.bytes) return;
    // Most buffers die young, and collecting only those takes a small part of the time.
    collector?.({ type: "minor" });
    if (this.growth(this.v8) <= this.bytes / 2) return;
    collectGarbage();
    this.lowest = this.v8.getHeapStatistics().external_memory;
  }

  private growth({ getHeapStatistics }: typeof import("node:v8")): number {
    const external = getHeapStatistics().external_memory;
    this.lowest = Math.min(this.lowest, external);
    return external - this.lowest;
  }
}

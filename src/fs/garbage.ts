// V8 lets tens of megabytes of dead buffers pile up before it looks at them, which a small `--memory` cannot afford.
import { createRequire } from "node:module";
import { MB } from "../errors/sizes.ts";

const BYTES_PER_COLLECTION = 2 * MB;

type Collector = (options?: { type: "minor" }) => void;

let collector: Collector | undefined;
let dropped = 0;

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

/** Call for each short-lived buffer of a stream. */
export function noteGarbage(bytes: number): void {
  dropped += bytes;
  if (dropped < BYTES_PER_COLLECTION) return;
  dropped = 0;
  collectGarbage({ type: "minor" });
}

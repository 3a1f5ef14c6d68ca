import { MB } from "../errors/sizes.ts";
import { type LimitOptions, Limits } from "../job/limits.ts";

const TIGHT_BYTES = 80 * MB;

/**
 * V8's optimiser and its growing nursery take about 6 MB, which a tight `--memory` does not have. A join can do
 * without them, since its loops are in the kernel.
 */
export async function fitV8ToMemory(options: LimitOptions): Promise<void> {
  if (new Limits(options, 0).memory >= TIGHT_BYTES) return;
  (await import("node:v8")).setFlagsFromString("--no-opt --semi-space-growth-factor=1");
}

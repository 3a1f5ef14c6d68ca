import { MB } from "../errors/sizes.ts";
import { type LimitOptions, Limits } from "../job/limits.ts";

/**
 * V8's flags, each with the `--memory` below which it is set. Its nursery may grow by 30 MB and its optimiser takes
 * about 4. A join can do without both, since its loops are in the kernel.
 */
const SAVINGS = { "--semi-space-growth-factor=1": 256 * MB, "--no-opt": 80 * MB };

export async function fitV8ToMemory(options: LimitOptions): Promise<void> {
  const { memory } = new Limits(options, 0);
  for (const [flag, below] of Object.entries(SAVINGS))
    if (memory < below) (await import("node:v8")).setFlagsFromString(flag);
}

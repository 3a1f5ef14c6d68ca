import { MB, parseSize } from "../errors/sizes.ts";

/** Node takes about 60 MB before a join starts, so below this the join has little room. */
const TIGHT_MEMORY = 100 * MB;

/**
 * Under a tight `--memory`, keeps V8's young generation small and turns off its optimiser, which a join can spare
 * since its loops are in the kernel. That saves up to 10 MB. Only the command may do this: the process is its own.
 */
export async function saveMemoryIfTight(memory: string | number | undefined): Promise<void> {
  if (memory === undefined || parseSize(memory, "--memory") >= TIGHT_MEMORY) return;
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1 --no-opt");
}

import { UsageError } from "../../errors/errors.ts";
import { formatSize, MB } from "../../errors/sizes.ts";

/** V8 rounds the size of the young generation up. */
const ROUNDING_BYTES = 24 * MB;

/**
 * Throws if this thread's heap is larger than it was asked to be, because V8's flags override a worker's limits. The
 * command clears those flags, but the library leaves its host's V8 alone.
 */
export function assertHeapSize(heapBytes: number): void {
  const actual = process.getBuiltinModule("node:v8").getHeapStatistics().heap_size_limit;
  if (actual <= heapBytes + ROUNDING_BYTES) return;
  const problem = `Node's flags give every thread a heap of ${formatSize(actual)}, so the job's memory limit cannot hold`;
  throw new UsageError(
    `${problem}; start Node without --max-old-space-size and the like (see NODE_OPTIONS), or set no limit`,
  );
}

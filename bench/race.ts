import { type Measurement, measure } from "./measure.ts";

/**
 * Each contestant's best run. They take turns, so that a temporary slowdown affects all of them, and every
 * other round goes backwards, since memory that a large process has just freed can be slow to get again.
 * A contestant that fails, or whose `digest` differs from the first's, ends the benchmark.
 */
export function race(
  contestants: Record<string, string[] | undefined>,
  runs: number,
  digest: () => string,
  beforeEach?: () => void,
): Record<string, Measurement> {
  const best: Record<string, Measurement> = {};
  let expected: string | undefined;
  for (let run = 0; run < runs; run++) {
    const turns = Object.entries(contestants);
    for (const [name, argv] of run % 2 ? turns.reverse() : turns) {
      if (!argv) continue;
      beforeEach?.();
      const result = measure(argv);
      if (result.failure !== undefined) throw new Error(`${name} failed: ${result.failure}`);
      if (!(best[name]?.seconds < result.seconds)) best[name] = result;
      if (run > 0) continue;
      const found = digest();
      expected ??= found;
      if (found !== expected) throw new Error(`${name} wrote other rows than the first: ${found}, not ${expected}`);
    }
  }
  return best;
}

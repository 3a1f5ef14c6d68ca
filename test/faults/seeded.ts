import * as fc from "fast-check";

const { FUZZ_SEED = 1, FUZZ_RUNS = 1 } = process.env;

/** Tries a property on the same cases every time, unless `FUZZ_SEED` or `FUZZ_RUNS` asks for others. */
export const check = (numRuns, property, variant = 0) =>
  fc.assert(property, { seed: Number(FUZZ_SEED) + 1000 * variant, numRuns: numRuns * FUZZ_RUNS });

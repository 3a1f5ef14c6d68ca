import { withCommas } from "../../src/errors/wording.ts";
import { MRJOIN, measure, OUTPUT } from "../measure.ts";
import { chosen, type Options } from "../options.ts";
import { figures, printHeader, printRow } from "../table.ts";
import { REGION_SIZES } from "../workloads/cities.ts";
import { inputPath } from "../workloads/inputs.ts";

const RUNS = ["reduce-side", "scalable"].flatMap((join) => [
  { title: join, join, limit: [] },
  { title: `${join}, \`--memory 256M\``, join, limit: ["--memory", "256M"] },
]);

/** One run each: memory varies little between runs. */
export function benchMemory(options: Options): void {
  printHeader("Memory as one region grows", ["cities", ...RUNS.map(({ title }) => title)]);
  for (const [name, cities] of chosen(REGION_SIZES, options)) {
    const paths = [inputPath(`region-${name}.csv`, options), inputPath("one-region.csv", options), OUTPUT];
    const cells = RUNS.map(({ join, limit }) => {
      const result = measure([...MRJOIN, "run", `examples/cities/${join}-join.ts`, ...paths, ...limit]);
      if (result.failure === undefined) return figures(result);
      if (result.failure.includes("ran out of heap")) return "out of heap";
      throw new Error(`the ${join} join failed: ${result.failure}`);
    });
    printRow([withCommas(Math.round(cities * options.scale)), ...cells]);
  }
}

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

const JOIN_LIMITS = ["128M", "160M", "256M"];
/** Two inputs of the join benchmarks, and options. */
const JOINS = {
  hash: "big-left.csv big-right.csv --on id3",
  sort: "long-left.csv long-right.csv --on id --order key",
  "left-order": "plain-left.csv plain-right.csv --on id --full --order left",
  "heavy-key": "skew-left.csv skew-left.csv --on user --semi",
  latin1: "latin1-left.csv plain-right.csv --on id --left-encoding latin1",
};

export function benchJoinMemory(options: Options): void {
  printHeader("Joins under a limit", ["join", ...JOIN_LIMITS.map((limit) => `\`--memory ${limit}\``)]);
  for (const [name, call] of chosen(JOINS, options)) {
    const args = call.split(" ").map((arg) => (arg.endsWith(".csv") ? inputPath(arg, options) : arg));
    const cells = JOIN_LIMITS.map((limit) => {
      const result = measure([...MRJOIN, "join", ...args, "--memory", limit, "-o", OUTPUT]);
      if (result.failure !== undefined) throw new Error(`the ${name} join failed: ${result.failure}`);
      return figures(result);
    });
    printRow([name, ...cells]);
  }
}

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

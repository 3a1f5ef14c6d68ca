// Runs benchmarks, and prints their results as Markdown. docs/benchmarks.md has the method.
import { availableParallelism, cpus } from "node:os";
import { Argument, Command } from "commander";
import { parseCount } from "../src/errors/sizes.ts";
import type { Options } from "./options.ts";
import { benchCluster } from "./parts/cluster.ts";
import { benchFormats } from "./parts/formats.ts";
import { benchGrowth } from "./parts/growth.ts";
import { benchJobs } from "./parts/jobs.ts";
import { benchJoin } from "./parts/join.ts";
import { benchLimits } from "./parts/limits.ts";
import { benchJoinMemory, benchMemory } from "./parts/memory.ts";
import { benchShapes } from "./parts/shapes.ts";

const LOCAL_PARTS = {
  jobs: benchJobs,
  memory: benchMemory,
  "join-memory": benchJoinMemory,
  limits: benchLimits,
  join: benchJoin,
  shapes: benchShapes,
  formats: benchFormats,
};
const PARTS = { ...LOCAL_PARTS, growth: benchGrowth, cluster: benchCluster };
type Part = keyof typeof PARTS;

const command = new Command("npm run bench --")
  .addArgument(new Argument("[parts...]", "default: all but growth and cluster").choices(Object.keys(PARTS)))
  .option("--only <rows...>", "run only these workloads of the parts")
  .option("--data <folder>", "use the input files that are in this folder, and make up only the others")
  .option("--scale <factor>", "size of made-up inputs", Number, 1)
  .option("--seed <number>", "seed of made-up inputs", (text) => parseCount(text, "--seed", 0), 1)
  .option("--runs <count>", "each time is the best of this many", (text) => parseCount(text, "--runs", 1), 3)
  .option("--peers <folder>", "holds duckdb, and a python with polars (default: the newest from PyPI)")
  .option(
    "--jars <folder>",
    "holds Hadoop's client jars (default: HADOOP_JARS, or Hadoop 3.5.0's, fetched with Maven)",
    process.env.HADOOP_JARS,
  )
  .parse();
const options = command.opts<Options>();
if (!(options.scale > 0)) command.error("error: --scale takes a number above 0");

const { scale, seed, runs, data } = options;
const inputs = `${data ? "given inputs where there are any, else " : ""}made-up inputs at scale ${scale} with seed ${seed}`;
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}; ${inputs}; best of ${runs}.`,
);
for (const part of command.args.length > 0 ? command.args : Object.keys(LOCAL_PARTS)) PARTS[part as Part](options);

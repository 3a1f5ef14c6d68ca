// Finds or fetches the programs that mrjoin is compared with.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { CACHE, type Options } from "./options.ts";

/** Its output goes to standard error, since standard output is the report. */
function prepare([program, ...args]: string[], remedy: string): void {
  const { status, error } = spawnSync(program, args, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) throw new Error(`${program} failed; ${remedy}`, { cause: error });
}

/** The folder that holds `duckdb`, and a `python` with Polars. */
export function peerFolder({ peers }: Options): string {
  const prefix = resolve(CACHE, "peers");
  if (!peers && !existsSync(join(prefix, "bin/duckdb"))) {
    const packages = ["--override-channels", "-c", "conda-forge", "duckdb-cli", "polars"];
    prepare(["micromamba", "create", "-qy", "-p", prefix, ...packages], "install it, or give --peers");
  }
  return peers ?? join(prefix, "bin");
}

/** Compiles java/ against Hadoop's jars, and returns the folder of its classes. */
export function compileJava(jars: string[]): string {
  const classes = join(CACHE, "classes");
  const sources = readdirSync("bench/java").filter((name) => name.endsWith(".java"));
  const options = ["-proc:none", "-cp", jars.join(delimiter), "-d", classes];
  prepare(["javac", ...options, ...sources.map((name) => `bench/java/${name}`)], "install a JDK");
  return classes;
}

/** Returns a maker of commands that run the jobs in java/ on Hadoop's local runner, a task to a core. */
export function hadoop({ jars }: Options): (job: string, paths: string[]) => string[] {
  const folder = resolve(jars ?? join(CACHE, "jars"));
  if (!jars && !existsSync(folder)) {
    const goal = ["dependency:copy-dependencies", `-DoutputDirectory=${folder}`];
    prepare(["mvn", "-q", "-B", "-f", "bench/java/pom.xml", ...goal], "install Maven, or give --jars");
  }
  const classPath = ["-cp", [compileJava([join(folder, "*")]), join(folder, "*")].join(delimiter)];

  const cores = availableParallelism();
  const settings = [
    "mapreduce.client.completion.pollinterval=50",
    `mapreduce.local.map.tasks.maximum=${cores}`,
    `mapreduce.local.reduce.tasks.maximum=${cores}`,
    `mapreduce.job.reduces=${cores}`,
    // All reducers share one heap.
    `mapreduce.reduce.shuffle.input.buffer.percent=${0.7 / cores}`,
  ].flatMap((setting) => ["-D", setting]);
  return (job, paths) => [
    "java",
    `-Xmx${512 * cores}m`,
    ...classPath,
    job,
    ...settings,
    ...paths.map((path) => resolve(path)),
  ];
}

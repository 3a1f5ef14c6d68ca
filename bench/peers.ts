// Finds or fetches the programs that mrjoin is compared with.
import { execFileSync, spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { chmodSync, copyFileSync, existsSync, globSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { availableParallelism } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { CACHE, type Options } from "./options.ts";

const POM = "bench/java/pom.xml";

/** Its output goes to standard error, since standard output is the report. */
function prepare([program, ...args]: string[], remedy: string): void {
  const { status, error } = spawnSync(program, args, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) throw new Error(`${program} failed; ${remedy}`, { cause: error });
}

function outputOf(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe" }).trim();
}

/** Installs or upgrades DuckDB and Polars from their makers' Python packages, and returns the folder of programs. */
function installPeers(): string {
  const venv = resolve(CACHE, "peers-venv");
  const bin = join(venv, "bin");
  const remedy = "install Python with its venv module, or give --peers";
  if (!existsSync(join(bin, "pip"))) prepare(["python3", "-m", "venv", "--clear", venv], remedy);
  // Polars needs the last two for workbooks.
  const packages = ["duckdb-cli", "polars", "fastexcel", "xlsxwriter"];
  prepare([join(bin, "pip"), "install", "--quiet", "--upgrade", ...packages], "see above, or give --peers");
  // The package's own command starts Python first, which would count against DuckDB. The program itself replaces it.
  const [program] = globSync("lib/python*/site-packages/duckdb_cli/duckdb", { cwd: venv });
  copyFileSync(join(venv, program), join(bin, "duckdb"));
  chmodSync(join(bin, "duckdb"), 0o755);
  return bin;
}

let chosenPeers: string | undefined;

/** The folder that holds `duckdb`, and a `python` with Polars. The first call adds their versions to the report. */
export function peerFolder({ peers }: Options): string {
  if (chosenPeers) return chosenPeers;
  chosenPeers = peers ?? installPeers();
  const [duckdb] = outputOf(join(chosenPeers, "duckdb"), "--version").split(" ");
  const polars = outputOf(join(chosenPeers, "python"), "-c", "import polars; print(polars.__version__)");
  console.log(`\nThe peers are DuckDB ${duckdb.replace(/^v/, "")} and Polars ${polars}.`);
  return chosenPeers;
}

/** Downloads Hadoop's client jars into a folder named for the POM's content, so that a changed POM gets new jars. */
function installJars(): string {
  const folder = resolve(CACHE, `jars-${hash("sha256", readFileSync(POM)).slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  const draft = `${folder}.draft`;
  const goals = ["enforcer:enforce", "dependency:copy-dependencies", `-DoutputDirectory=${draft}`];
  prepare(["mvn", "-q", "-B", "-f", POM, ...goals], "install Maven 3.10 and Java 25, or give --jars");
  renameSync(draft, folder);
  return folder;
}

/** Compiles java/ against Hadoop's jars, and returns the folder of its classes. */
export function compileJava(jars: string[]): string {
  const classes = join(CACHE, "classes");
  const sources = readdirSync("bench/java").filter((name) => name.endsWith(".java"));
  const options = ["--release", "25", "-proc:none", "-cp", jars.join(delimiter), "-d", classes];
  prepare(["javac", ...options, ...sources.map((name) => `bench/java/${name}`)], "install JDK 25");
  return classes;
}

/** Returns a function that builds the command for a job in java/ on Hadoop's local runner, with one task per core. */
export function hadoop({ jars }: Options): (job: string, paths: string[]) => string[] {
  const folder = resolve(jars ?? installJars());
  const classPath = ["-cp", [compileJava([join(folder, "*")]), join(folder, "*")].join(delimiter)];
  const [release] = outputOf("java", ...classPath, "org.apache.hadoop.util.VersionInfo").split("\n");
  const [, java] = outputOf("java", "--version").split(" ");
  console.log(`\nThe baseline is ${release} on Java ${java}.`);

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

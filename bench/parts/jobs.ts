import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { digest } from "../digest.ts";
import { MRJOIN, nodeScript, OUTPUT } from "../measure.ts";
import { chosen, type Options } from "../options.ts";
import { hadoop } from "../peers.ts";
import { race } from "../race.ts";
import { figures, printHeader, printRow, ratio } from "../table.ts";
import { inputPath } from "../workloads/inputs.ts";

const CITIES = { files: ["cities.txt", "region_codes.csv"], encoding: "latin1" };
const JOBS = {
  "scalable-join": { ...CITIES, module: "examples/cities/scalable-join.ts", java: "ScalableJoin" },
  "reduce-side-join": { ...CITIES, module: "examples/cities/reduce-side-join.ts", java: "ReduceSideJoin" },
  "word-count": {
    files: ["words.txt"],
    encoding: "utf8",
    module: "examples/word-count/word-count.ts",
    java: "WordCount",
  },
  "distinct-keys": { files: ["distinct.txt"], encoding: "utf8", module: "bench/sort-job.ts", java: "Sort" },
  comparators: {
    files: ["readings.csv"],
    encoding: "utf8",
    module: "examples/warmest-days/warmest-days.ts",
    java: "WarmestDays",
  },
};

/** A user's script. It is JavaScript, so that no loader is timed with it. */
export const JOB_SCRIPT = `
  import { Configuration, loadJob } from "mrjoin";
  const [settings, module, ...args] = process.argv.slice(1);
  await (await loadJob(module, args, new Configuration(JSON.parse(settings)))).waitForCompletion();`;

function digestParts(): string {
  const parts = readdirSync(OUTPUT).filter((name) => name.startsWith("part-"));
  return digest(
    parts.map((name) => join(OUTPUT, name)),
    "text",
  );
}

export function benchJobs(options: Options): void {
  const javaJob = hadoop(options);
  printHeader("Jobs", ["job", "Java Hadoop", "mrjoin run", "faster by", "library", "faster by"]);
  for (const [name, { files, encoding, module, java }] of chosen(JOBS, options)) {
    const paths = [...files.map((file) => inputPath(file, options)), OUTPUT];
    const settings = { "mrjoin.encoding": encoding, "mapreduce.job.reduces": availableParallelism() };
    const defines = Object.entries(settings).flatMap((setting) => ["-D", setting.join("=")]);
    const contestants = {
      peer: javaJob(java, paths),
      command: [...MRJOIN, "run", module, ...paths, ...defines],
      library: nodeScript(JOB_SCRIPT, JSON.stringify(settings), module, ...paths),
    };
    const { peer, command, library } = race(contestants, options.runs, digestParts);
    printRow([name, figures(peer), ...[command, library].flatMap((ours) => [figures(ours), ratio(peer, ours)])]);
  }
}

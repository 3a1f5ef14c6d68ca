// Checks that `--memory` holds on the inputs that are hardest for it. A run that passes its limit fails the benchmark.
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MRJOIN, measure, OUTPUT } from "../measure.ts";
import { CACHE, chosen, type Options } from "../options.ts";
import { figures, printHeader, printRow } from "../table.ts";
import { inputPath } from "../workloads/inputs.ts";

const LIMITS_MB = [128, 160, 256, 512];
const MANY_FILES = "50000-files";
const ROWS_PER_FILE = 30;
const LARGE_HEAPS = "--max-old-space-size=4096 --max-semi-space-size=64";

interface Workload {
  input: string;
  /** The options of a join of the input with itself. Without them, a job sorts the input's lines. */
  join?: string;
  nodeOptions?: string;
}

const WORKLOADS: Record<string, Workload> = {
  "join-long-keys": { input: "3mb-keys.csv", join: "--order key" },
  "join-long-values": { input: "7mb-values.csv", join: "--order key" },
  "join-mixed-1mb": { input: "mixed-1mb.csv", join: "--full --order left --validate 1:1" },
  "join-mixed-3mb": { input: "mixed-3mb.csv", join: "--full --order key" },
  "join-columns": { input: "20000-columns.csv", join: "--full" },
  "join-files": { input: MANY_FILES, join: "--order key" },
  "job-long-keys": { input: "3mb-keys.csv" },
  "job-long-values": { input: "7mb-values.csv" },
  "job-mixed-1mb": { input: "mixed-1mb.csv" },
  "job-files": { input: MANY_FILES },
  "job-heap-flags": { input: "distinct.txt", nodeOptions: LARGE_HEAPS },
};

function manyFiles({ scale }: Options): string {
  const folder = join(CACHE, `scale-${scale}`, MANY_FILES);
  if (existsSync(folder)) return folder;
  mkdirSync(`${folder}.partial`, { recursive: true });
  for (let file = 0; file < Number.parseInt(MANY_FILES, 10) * scale; file++) {
    const rows = Array.from({ length: ROWS_PER_FILE }, (_, row) => `${file * ROWS_PER_FILE + row},text ${row}\n`);
    writeFileSync(join(`${folder}.partial`, `${file}.csv`), `k,v\n${rows.join("")}`);
  }
  renameSync(`${folder}.partial`, folder);
  return folder;
}

function argumentsOf({ input, join: joinOptions }: Workload, options: Options): string[] {
  const path = input === MANY_FILES ? manyFiles(options) : inputPath(input, options);
  if (joinOptions === undefined) return ["run", "bench/sort-job.ts", path, OUTPUT];
  return ["join", path, path, "--on", "k", ...joinOptions.split(" "), "-o", OUTPUT];
}

export function benchLimits(options: Options): void {
  printHeader("Extreme inputs under a limit", ["workload", ...LIMITS_MB.map((limit) => `\`--memory ${limit}M\``)]);
  for (const [name, workload] of chosen(WORKLOADS, options)) {
    const args = argumentsOf(workload, options);
    const cells = LIMITS_MB.map((limit) => {
      const result = measure([...MRJOIN, ...args, "--memory", `${limit}M`], { NODE_OPTIONS: workload.nodeOptions });
      const { failure, megabytes } = result;
      if (failure !== undefined && !failure.includes("--memory")) throw new Error(`${name} failed: ${failure}`);
      const cell = failure === undefined ? figures(result) : `refused, ${megabytes} MB`;
      if (megabytes <= limit) return cell;
      process.exitCode = 1;
      return `**${cell}**`;
    });
    printRow([name, ...cells]);
  }
}

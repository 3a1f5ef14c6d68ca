// The join of `big`, from and to other formats than plain CSV.
import { execFileSync } from "node:child_process";
import { existsSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { type Queries, raceJoins, readCsv, scanCsv } from "../join-race.ts";
import { CACHE, chosen, type Options } from "../options.ts";
import { peerFolder } from "../peers.ts";
import { inputPath } from "../workloads/inputs.ts";

type Format = NonNullable<Queries["format"]>;

const WORKLOADS: Record<string, [from: Format, to: Format]> = {
  gzip: ["csv.gz", "csv"],
  zstd: ["csv.zst", "csv"],
  jsonl: ["jsonl", "jsonl"],
  "to-parquet": ["csv", "parquet"],
  parquet: ["parquet", "parquet"],
  "from-parquet": ["parquet", "csv"],
  "to-gzip": ["csv", "csv.gz"],
  "to-zstd": ["csv", "csv.zst"],
};

/** A copy of a CSV file that DuckDB wrote in another format, with the types that it found. */
function converted(csv: string, format: Format, options: Options): string {
  if (format === "csv") return csv;
  const name = `scale-${options.scale}-seed-${options.seed}-${basename(csv, "csv")}${format}`;
  const [path, draft] = [join(CACHE, name), join(CACHE, `partial-${name}`)];
  if (existsSync(path)) return path;
  execFileSync(join(peerFolder(options), "duckdb"), ["-c", `COPY (FROM '${csv}') TO '${draft}'`]);
  renameSync(draft, path);
  return path;
}

function queriesFor([from, to]: [Format, Format], options: Options): Queries {
  const [left, right] = ["left", "right"].map((side) =>
    converted(inputPath(`big-${side}.csv`, options), from, options),
  );
  const isCsv = from.startsWith("csv");
  const table = (path: string): string => (isCsv ? readCsv(path) : `'${path}'`);
  const frame = (path: string): string =>
    isCsv ? scanCsv(path) : `pl.scan_${from === "jsonl" ? "ndjson" : "parquet"}('${path}')`;
  return {
    left,
    right,
    options: { on: "id3" },
    format: to,
    duckdb: `SELECT * FROM ${table(left)} l JOIN ${table(right)} r USING (id3)`,
    polars: `${frame(left)}.join(${frame(right)}, on='id3')`,
  };
}

export function benchFormats(options: Options): void {
  raceJoins(
    "Formats",
    chosen(WORKLOADS, options).map(([name, formats]) => [name, () => queriesFor(formats, options)]),
    options,
  );
}

import { type Queries, raceJoins, readCsv, scanCsv } from "../join-race.ts";
import { MRJOIN, OUTPUT } from "../measure.ts";
import { chosen, type Options } from "../options.ts";
import { race } from "../race.ts";
import { figures, printHeader, printRow, ratio } from "../table.ts";
import { inputPath } from "../workloads/inputs.ts";

type Workload = (path: (file: string) => string) => Queries;

/** Start-up times are short and noisy, so they get this many times as many runs. */
const START_UP_RUNS = 10;

/** NAME-left.csv with NAME-right.csv on one column. Polars has no memory limit, so `memory` leaves it out. */
function onColumn(name: string, on: string, memory?: string): Workload {
  return (path): Queries => {
    const [left, right] = [path(`${name}-left.csv`), path(`${name}-right.csv`)];
    const duckdb = `SELECT * FROM ${readCsv(left)} l JOIN ${readCsv(right)} r USING (${on})`;
    if (memory) return { left, right, options: { on, memory }, duckdb };
    return { left, right, options: { on }, duckdb, polars: `${scanCsv(left)}.join(${scanCsv(right)}, on='${on}')` };
  };
}

const lab: Workload = (path) => {
  const [left, right] = [path("cities.csv"), path("region_codes.csv")];
  const table = readCsv(right, ", header=false, names=['c','r','n']");
  const frame = scanCsv(right, ", has_header=False, new_columns=['Country','Region','n']");
  return {
    left,
    right,
    options: { leftOn: "Country,Region", rightOn: "1,2", rightNoHeader: true, ignoreCase: true },
    duckdb: `SELECT l.*, r.n FROM ${readCsv(left)} l JOIN ${table} r ON l.Country = lower(r.c) AND l.Region = r.r`,
    polars: `${scanCsv(left)}.join(${frame}.with_columns(pl.col('Country').str.to_lowercase()), on=['Country','Region'])`,
  };
};

const WORKLOADS = {
  lab,
  big: onColumn("big", "id3"),
  capped: onColumn("big", "id3", "256M"),
  skew: onColumn("skew", "user"),
  quoted: onColumn("quoted", "email"),
};

function benchStartUp({ runs }: Options): void {
  const samples = ["cities", "regions"].map((name) => `examples/cities/sample/${name}.csv`);
  const keys = ["--left-on", "Country,Region", "--right-on", "1,2", "--right-no-header", "-i"];
  const contestants = {
    node: [process.execPath, "-e", "0"],
    ours: [...MRJOIN, "join", ...samples, ...keys, "-o", OUTPUT],
  };
  const { node, ours } = race(contestants, START_UP_RUNS * runs, () => "");
  printHeader("Start-up", ["workload", "`node -e 0`", "mrjoin join", "takes"]);
  printRow(["small", figures(node), figures(ours), ratio(ours, node)]);
}

export function benchJoin(options: Options): void {
  const path = (file: string): string => inputPath(file, options);
  raceJoins(
    "Joins",
    chosen(WORKLOADS, options).map(([name, workload]) => [name, () => workload(path)]),
    options,
  );
  if (options.only?.includes("small") ?? true) benchStartUp(options);
}

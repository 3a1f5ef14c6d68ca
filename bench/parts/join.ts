import { tmpdir } from "node:os";
import { join } from "node:path";
import { digest } from "../digest.ts";
import { MRJOIN, OUTPUT } from "../measure.ts";
import { chosen, type Options } from "../options.ts";
import { peerFolder } from "../peers.ts";
import { race } from "../race.ts";
import { figures, printHeader, printRow, ratio } from "../table.ts";
import { inputPath } from "../workloads/inputs.ts";

/** One inner join, as each contestant is told it. */
interface Queries {
  mrjoin: string[];
  duckdb: string;
  polars?: string;
}
type Workload = (path: (file: string) => string) => Queries;

const LAB_KEYS = ["--left-on", "Country,Region", "--right-on", "1,2", "--right-no-header", "-i"];
/** Start-up is over so soon that it takes more runs to see the best. */
const START_UP_RUNS = 10;

// The peers read every column as text, as mrjoin does.
const readCsv = (path: string, more = ""): string =>
  `read_csv('${path}', all_varchar=true, quote='"', escape='"'${more})`;
const scanCsv = (path: string, more = ""): string => `pl.scan_csv('${path}', infer_schema=False${more})`;

/** NAME-left.csv with NAME-right.csv on one column. Polars has no memory limit, so it sits out a race with one. */
function onColumn(name: string, key: string, megabytes?: number): Workload {
  return (path) => {
    const [left, right] = [path(`${name}-left.csv`), path(`${name}-right.csv`)];
    const mrjoin = [left, right, "--on", key];
    const duckdb = `COPY (SELECT * FROM ${readCsv(left)} l JOIN ${readCsv(right)} r USING (${key}))`;
    if (!megabytes) return { mrjoin, duckdb, polars: `${scanCsv(left)}.join(${scanCsv(right)}, on='${key}')` };
    const limit = `SET memory_limit='${megabytes}MB'; SET temp_directory='${join(tmpdir(), "mrjoin-bench-spill")}';`;
    return { mrjoin: [...mrjoin, "--memory", `${megabytes}M`], duckdb: `${limit} ${duckdb}` };
  };
}

const lab: Workload = (path) => {
  const [cities, regions] = [path("cities.csv"), path("region_codes.csv")];
  const table = readCsv(regions, ", header=false, names=['c','r','n']");
  const frame = scanCsv(regions, ", has_header=False, new_columns=['Country','Region','n']");
  return {
    mrjoin: [cities, regions, ...LAB_KEYS],
    duckdb: `COPY (SELECT l.*, r.n FROM ${readCsv(cities)} l JOIN ${table} r ON l.Country = lower(r.c) AND l.Region = r.r)`,
    polars: `${scanCsv(cities)}.join(${frame}.with_columns(pl.col('Country').str.to_lowercase()), on=['Country','Region'])`,
  };
};

const WORKLOADS = {
  lab,
  big: onColumn("big", "id3"),
  capped: onColumn("big", "id3", 256),
  skew: onColumn("skew", "user"),
  quoted: onColumn("quoted", "email"),
};

function benchStartUp({ runs }: Options): void {
  const samples = ["cities", "regions"].map((name) => `examples/cities/sample/${name}.csv`);
  const contestants = {
    node: [process.execPath, "-e", "0"],
    ours: [...MRJOIN, "join", ...samples, ...LAB_KEYS, "-o", OUTPUT],
  };
  const { node, ours } = race(contestants, START_UP_RUNS * runs, () => "");
  printHeader("Start-up", ["workload", "`node -e 0`", "mrjoin join", "takes"]);
  printRow(["small", figures(node), figures(ours), ratio(ours, node)]);
}

export function benchJoin(options: Options): void {
  const peers = peerFolder(options);
  printHeader("Joins", ["workload", "DuckDB", "Polars", "mrjoin join", "faster than the faster peer by"]);
  for (const [name, workload] of chosen(WORKLOADS, options)) {
    const queries = workload((file) => inputPath(file, options));
    const sink = `import polars as pl; ${queries.polars}.sink_csv('${OUTPUT}', maintain_order=False, engine='streaming')`;
    const contestants = {
      duckdb: [join(peers, "duckdb"), "-c", `SET preserve_insertion_order=false; ${queries.duckdb} TO '${OUTPUT}'`],
      polars: queries.polars ? [join(peers, "python"), "-c", sink] : undefined,
      mrjoin: [...MRJOIN, "join", ...queries.mrjoin, "-o", OUTPUT],
    };
    const { duckdb, polars, mrjoin } = race(contestants, options.runs, () => digest([OUTPUT], "csv"));
    const faster = polars?.seconds < duckdb.seconds ? polars : duckdb;
    printRow([name, figures(duckdb), figures(polars), figures(mrjoin), ratio(faster, mrjoin)]);
  }
  if (options.only?.includes("small") ?? true) benchStartUp(options);
}

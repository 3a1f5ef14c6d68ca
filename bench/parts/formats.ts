// Joins and jobs that read or write other formats than plain CSV.
import { execFileSync } from "node:child_process";
import { existsSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { type Queries, raceJoins, readCsv, scanCsv } from "../join-race.ts";
import { MRJOIN, nodeScript, OUTPUT } from "../measure.ts";
import { CACHE, chosen, type Options } from "../options.ts";
import { peerFolder } from "../peers.ts";
import { race } from "../race.ts";
import { figures, printHeader, printRow, ratio } from "../table.ts";
import { inputPath } from "../workloads/inputs.ts";
import { JOB_SCRIPT } from "./jobs.ts";

type Format = NonNullable<Queries["format"]>;

/** Which generated CSV files are converted, and what DuckDB selects from them. */
const TABLES = {
  big: { files: "big", on: "id3", select: "*", rows: undefined },
  wide: { files: "wide", on: "id", select: "*", rows: undefined },
  nested: { files: "big", on: "id3", select: "id3, [id1, id2] AS ids, {a: id4, b: [id5, id6]} AS names", rows: 3e6 },
  short: { files: "big", on: "id3", select: "*", rows: 2e6 },
  sheet: { files: "big", on: "id3", select: "*", rows: 5e5 },
};
type Table = keyof typeof TABLES;

const JOINS: Record<string, [Table, from: Format, to: Format] | "workbook"> = {
  gzip: ["big", "csv.gz", "csv"],
  zstd: ["big", "csv.zst", "csv"],
  jsonl: ["big", "jsonl", "jsonl"],
  "to-parquet": ["big", "csv", "parquet"],
  parquet: ["big", "parquet", "parquet"],
  "from-parquet": ["big", "parquet", "csv"],
  "wide-parquet": ["wide", "parquet", "parquet"],
  "nested-parquet": ["nested", "parquet", "parquet"],
  "to-gzip": ["big", "csv", "csv.gz"],
  "to-zstd": ["big", "csv", "csv.zst"],
  workbook: "workbook",
};

const JOBS: Record<string, [from: Format, to: Format]> = {
  "job-jsonl": ["jsonl", "jsonl"],
  "job-parquet": ["parquet", "parquet"],
};
const JOB_COLUMNS = { id1: "integer", id2: "integer", id3: "integer", id4: "string", id5: "string", id6: "string" };

/** A file in the cache, which `command` writes the first time. */
function cached(name: string, options: Options, command: (path: string) => string[]): string {
  const full = `scale-${options.scale}-seed-${options.seed}-${name}`;
  const [path, draft] = [join(CACHE, full), join(CACHE, `partial-${full}`)];
  if (existsSync(path)) return path;
  const [program, ...args] = command(draft);
  execFileSync(join(peerFolder(options), program), args);
  renameSync(draft, path);
  return path;
}

/** One side of a table as DuckDB writes it in a format, with the types that it finds. */
function converted(table: Table, side: string, format: Format, options: Options): string {
  const { files, select, rows } = TABLES[table];
  const csv = inputPath(`${files}-${side}.csv`, options);
  if (format === "csv" && !rows) return csv;
  const query = `SELECT ${select} FROM '${csv}' ${rows ? `LIMIT ${Math.ceil(rows * options.scale)}` : ""}`;
  return cached(`${table}-${side}.${format}`, options, (path) => ["duckdb", "-c", `COPY (${query}) TO '${path}'`]);
}

function joinOf([table, from, to]: [Table, Format, Format], options: Options): Queries {
  const [left, right] = ["left", "right"].map((side) => converted(table, side, from, options));
  const { on } = TABLES[table];
  const isCsv = from.startsWith("csv");
  const source = (path: string): string => (isCsv ? readCsv(path) : `'${path}'`);
  const frame = (path: string): string =>
    isCsv ? scanCsv(path) : `pl.scan_${from === "jsonl" ? "ndjson" : "parquet"}('${path}')`;
  return {
    left,
    right,
    options: { on },
    format: to,
    duckdb: `SELECT * FROM ${source(left)} l JOIN ${source(right)} r USING (${on})`,
    polars: `${frame(left)}.join(${frame(right)}, on='${on}')`,
  };
}

/** DuckDB reads workbooks only with an extension that it downloads, so it is left out. */
function workbookJoin(options: Options): Queries {
  const [csv, right] = ["left", "right"].map((side) => converted("sheet", side, "csv", options));
  const write = (path: string): string =>
    `import polars as pl; pl.read_csv('${csv}').drop('v1').write_excel('${path}')`;
  const left = cached(`${basename(csv)}.xlsx`, options, (path) => ["python", "-c", write(path)]);
  const polars = `pl.read_excel('${left}').cast(pl.String).lazy().join(${scanCsv(right)}, on='id3')`;
  return { left, right, options: { on: "id3" }, polars };
}

/** Times a job that copies every row, beside DuckDB copying the same. */
function benchJobFormats(jobs: [string, [Format, Format]][], options: Options): void {
  printHeader("Formats of jobs", ["job", "DuckDB", "mrjoin run", "faster by", "library", "faster by"]);
  const duckdb = join(peerFolder(options), "duckdb");
  for (const [name, [from, to]] of jobs) {
    const input = converted("short", "left", from, options);
    const job = ["bench/convert-job.ts", input, OUTPUT, from, to, JSON.stringify({ ...JOB_COLUMNS, v1: "double" })];
    const format = to === "jsonl" ? "json" : to;
    const contestants = {
      peer: [duckdb, "-c", `COPY (FROM '${input}') TO '${OUTPUT}' (FORMAT ${format}, PER_THREAD_OUTPUT)`],
      command: [...MRJOIN, "run", ...job],
      library: nodeScript(JOB_SCRIPT, "{}", ...job),
    };
    const sums = `SELECT count(*), sum(hash(id1, id2, id3, id4, id5, id6, v1)) FROM read_${format}('${OUTPUT}/[dp]*')`;
    const rows = (): string => execFileSync(duckdb, ["-csv", "-c", sums], { encoding: "utf8" });
    const { peer, command, library } = race(contestants, options.runs, rows);
    printRow([name, figures(peer), ...[command, library].flatMap((ours) => [figures(ours), ratio(peer, ours)])]);
  }
}

export function benchFormats(options: Options): void {
  const rows = chosen<unknown>({ ...JOINS, ...JOBS }, options).map(([name]) => name);
  const joins = Object.entries(JOINS).filter(([name]) => rows.includes(name));
  const jobs = Object.entries(JOBS).filter(([name]) => rows.includes(name));
  const queriesOf = (row: (typeof JOINS)[string]): Queries =>
    row === "workbook" ? workbookJoin(options) : joinOf(row, options);
  if (joins.length > 0)
    raceJoins(
      "Formats",
      joins.map(([name, row]) => [name, () => queriesOf(row)]),
      options,
    );
  if (jobs.length > 0) benchJobFormats(jobs, options);
}

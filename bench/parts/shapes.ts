// Times the join on the options and input shapes that the main benchmarks do not cover.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type Queries, raceJoins, readCsv, scanCsv } from "../join-race.ts";
import { OUTPUT } from "../measure.ts";
import { chosen, type Options } from "../options.ts";
import { inputPath } from "../workloads/inputs.ts";

const FILES = 1000;

interface Shape {
  /** Shapes of bench/workloads/shapes.ts. The right is the left's by default. */
  left?: string;
  right?: string;
  on?: string;
  kind?: "left" | "right" | "full" | "semi" | "anti";
  options?: Queries["options"];
  /** Makes the left input from its file. */
  prepare?: (path: string) => string;
  /** Extra arguments for the peers' CSV readers, for each side. */
  leftReader?: [duckdb: string, polars?: string];
  rightReader?: [duckdb: string, polars: string];
  /** What the peers compare, for a key `id` that is not taken as it is. */
  compared?: [duckdb: (column: string) => string, polars: string];
  /** What the peers do to the joined rows. */
  finish?: [duckdb: (query: string) => string, polars: string];
  piped?: boolean;
  iterated?: boolean;
}

/** Derives a file or folder from an input once. It is renamed into place only when it is complete. */
function derived(path: string, make: (partial: string) => void): string {
  if (existsSync(path)) return path;
  make(`${path}.partial`);
  renameSync(`${path}.partial`, path);
  return path;
}

function gzipped(path: string): string {
  return derived(`${path}.gz`, (partial) => writeFileSync(partial, gzipSync(readFileSync(path))));
}

function inManyFiles(path: string, extension = "csv"): string {
  const folder = derived(`${path}.${extension}-parts`, (partial) => {
    const [header, ...lines] = readFileSync(path, "utf8").trimEnd().split("\n");
    const each = Math.ceil(lines.length / FILES);
    mkdirSync(partial, { recursive: true });
    for (let first = 0; first < lines.length; first += each) {
      const text = `${[header, ...lines.slice(first, first + each)].join("\n")}\n`;
      writeFileSync(join(partial, `${first}.${extension}`), extension.endsWith(".gz") ? gzipSync(text) : text);
    }
  });
  return join(folder, `*.${extension}`);
}

const SHAPES: Record<string, Shape> = {
  inner: {},
  left: { kind: "left" },
  right: { kind: "right", finish: [(query) => query, ".select('id', pl.exclude('id'))"] },
  full: { kind: "full" },
  semi: { kind: "semi" },
  anti: { kind: "anti" },
  select: {
    options: { select: "r2,id,l1" },
    finish: [(query) => `SELECT r2, id, l1 FROM (${query})`, ".select('r2', 'id', 'l1')"],
  },
  "order-key": { options: { order: "key" }, finish: [(query) => `${query} ORDER BY id`, ".sort('id')"] },
  // In these three the peers do less: DuckDB promises no order, and neither checks keys or writes more files.
  "order-left": { options: { order: "left" } },
  validate: { options: { validate: "1:1" } },
  "unmatched-files": { options: { unmatchedLeft: `${OUTPUT}.left`, unmatchedRight: `${OUTPUT}.right` } },
  numeric: {
    left: "padded",
    options: { numeric: true },
    compared: [(column) => `${column}::BIGINT`, ".cast(pl.Int64)"],
  },
  "small-left": { left: "few", right: "plain" },
  "many-to-many": { left: "repeated" },
  "long-keys": { left: "long" },
  "composite-keys": { left: "composite", on: "id,site,day" },
  "non-ascii-keys": { left: "accented" },
  "japanese-keys": { left: "kana" },
  "ignore-case": {
    left: "cased",
    options: { ignoreCase: true },
    compared: [(column) => `lower(${column})`, ".str.to_lowercase()"],
  },
  "500-columns": { left: "wide" },
  semicolon: { right: "semicolon", rightReader: [", delim=';'", ", separator=';'"] },
  "all-quoted": { left: "allQuoted" },
  crlf: { left: "crlf" },
  latin1: { left: "latin1", right: "plain", options: { leftEncoding: "latin1" }, leftReader: [", encoding='latin-1'"] },
  utf16: { left: "utf16", right: "plain", options: { leftEncoding: "utf-16le" }, leftReader: [", encoding='utf-16'"] },
  gzip: { prepare: gzipped },
  "1000-files": { prepare: inManyFiles },
  "1000-gzip-files": { prepare: (path) => inManyFiles(path, "csv.gz") },
  pipes: { piped: true, leftReader: [""] },
  "async-rows": { iterated: true },
};

function queriesOf(shape: Shape, options: Options): Queries {
  const { on = "id", kind, prepare, leftReader = ["", ""], rightReader = ["", ""], compared, piped, iterated } = shape;
  const file = inputPath(`${shape.left ?? "plain"}-left.csv`, options);
  const left = piped ? "/dev/stdin" : (prepare?.(file) ?? file);
  const right = inputPath(`${shape.right ?? shape.left ?? "plain"}-right.csv`, options);
  const [finishSql, finishFrame] = shape.finish ?? [(query) => query, ""];

  const tables = `${readCsv(left, leftReader[0])} l ${kind ?? "inner"} JOIN ${readCsv(right, rightReader[0])} r`;
  const sql = compared
    ? `SELECT l.*, r.* EXCLUDE (id) FROM ${tables} ON ${compared[0]("l.id")} = ${compared[0]("r.id")}`
    : `SELECT * FROM ${tables} USING (${on})`;
  const keys = compared ? `[pl.col('id')${compared[1]}]` : JSON.stringify(on.split(","));
  const how = `how='${kind ?? "inner"}'${kind === "full" ? ", coalesce=True" : ""}${shape.options?.order === "left" ? ", maintain_order='left'" : ""}`;
  const frame = `${scanCsv(left, leftReader[1])}.join(${scanCsv(right, rightReader[1])}, on=${keys}, ${how})${compared ? ".drop('id_right')" : ""}`;
  return {
    left: piped ? "-" : left,
    right,
    options: { on, ...(kind && { [kind]: true }), ...shape.options },
    duckdb: finishSql(sql),
    polars: leftReader[1] === undefined ? undefined : frame + finishFrame,
    piped: piped ? file : undefined,
    iterated,
  };
}

export function benchShapes(options: Options): void {
  const leads = raceJoins(
    "Shapes",
    chosen(SHAPES, options).map(([name, shape]) => [name, () => queriesOf(shape, options)]),
    options,
  );
  const mean = Math.exp(leads.reduce((sum, lead) => sum + Math.log(lead), 0) / leads.length);
  if (leads.length > 0) console.log(`\nGeometric mean: ${mean.toFixed(2)}x.`);
}

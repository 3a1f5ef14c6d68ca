// A random typed table is written in one format, joined from there into another, and compared with DuckDB's join.
import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { check } from "../faults/seeded.ts";
import { rowsOf, STRATEGIES } from "../join/support.ts";
import { scratch } from "../support/files.ts";
import { parquetOf, query } from "./parquet/duckdb.ts";
import { typeOfDepth, valueOrNull } from "./parquet/random-types.ts";

/** By the ending of a file's name, the SQL with which DuckDB reads it. */
const csv = (delimiter) => (path) =>
  `read_csv('${path}', all_varchar = true, header = true, delim = '${delimiter}', quote = '"', escape = '"')`;
const jsonl = (path) => `read_ndjson('${path}', columns = {k: 'VARCHAR', l: 'VARCHAR', r: 'VARCHAR', note: 'VARCHAR'})`;
const READERS = {
  csv: csv(","),
  tsv: csv("\t"),
  "csv.gz": csv(","),
  jsonl,
  "jsonl.zst": jsonl,
  parquet: (path) => `read_parquet('${path}')`,
};
const ENDINGS = Object.keys(READERS);

const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const columns = fc.array(
  typeOfDepth(2).chain((type) => fc.array(valueOrNull(type), { minLength: 1, maxLength: 9 })),
  { minLength: 2, maxLength: 6 },
);
const plan = fc.record({
  how: fc.constantFrom("inner", "left", "right", "full"),
  strategy: fc.constantFrom(...STRATEGIES),
  threads: between(1, 2),
  memory: fc.constantFrom("10M", "128M"),
  sizes: fc.record({ split: between(300, 9000), table: between(3000, 200_000), output: between(500, 20_000) }),
});
const sorted = (rows) => rows.map((row) => JSON.stringify(row.map((field) => `${field ?? ""}`))).sort();

test.for(ENDINGS.flatMap((from) => ENDINGS.map((to) => [from, to])))("from %s to %s", async ([from, to]) => {
  const property = fc.asyncProperty(columns, between(1, 400), plan, async (given, rows, { how, ...options }) => {
    const picked = given.map((values, at) => `[${values.map(({ sql }) => sql)}][i % ${values.length} + 1] AS c${at}`);
    const folder = scratch({
      "l.parquet": await parquetOf(`SELECT nullif(i % 90, 7) AS k, i AS l, ${picked} FROM range(${rows}) t(i)`),
      "r.parquet": await parquetOf(
        `SELECT (i * 7 % 130)::VARCHAR AS k, i AS r, e'"é",\\n\\\\' || i AS note FROM range(150) t(i)`,
      ),
      "one.csv": "one\n1\n",
    });
    const path = (name) => joinPath(folder, name);
    const convert = (source, output, names) =>
      join(path(source), path("one.csv"), { cross: true, select: names, output: path(output) });
    const typed = given.map((_, at) => `c${at}`);
    await convert("l.parquet", `left.${from}`, ["k", "l", ...typed]);
    await convert("r.parquet", `right.${from}`, ["k", "r", "note"]);
    const output = path(`out.${to}`);
    await join(path(`left.${from}`), path(`right.${from}`), { ...options, [how]: true, on: "k", output });

    const expected = await query(
      `SELECT coalesce(a.k::VARCHAR, b.k), l, r, note FROM '${path("l.parquet")}' a ${how} JOIN '${path("r.parquet")}' b ON a.k::VARCHAR = b.k`,
    );
    expect(sorted(await query(`SELECT k, l, r, note FROM ${READERS[to](output)}`))).toEqual(sorted(expected));

    await convert(`out.${to}`, "texts.csv", ["k", "l", ...typed]);
    const textsOf = (row) => given.map((values) => (row === null ? null : values[Number(row) % values.length].text));
    expect(sorted(rowsOf(readFileSync(path("texts.csv"), "utf8"), { from: 2 }))).toEqual(
      sorted(expected.map(([key, row]) => [key, row, ...textsOf(row)])),
    );
  });
  await check(3, property, ENDINGS.indexOf(from) * ENDINGS.length + ENDINGS.indexOf(to));
});

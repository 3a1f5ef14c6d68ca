// Random tables, joined in every way with tiny buffers, against DuckDB. JOIN_RUNS and JOIN_SEED search further.
import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { scratch } from "../support/files.ts";
import { collector, rowsOf, STRATEGIES } from "./support.ts";

const KINDS = ["inner", "left", "right", "full", "semi", "anti", "cross"];
const ORDERS = [undefined, "left", "key"];
const { JOIN_RUNS = 4, JOIN_SEED = 1 } = process.env;

const duckdb = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
const query = async (sql) => (await duckdb.runAndReadAll(sql)).getRowsJS();

const text = fc.string({ unit: fc.constantFrom(...'ab ,;"\n\ré😀', "\r\n", "a long stretch of text"), maxLength: 5 });
const keyPart = fc.oneof(
  { weight: 4, arbitrary: fc.nat(30).map(String) },
  { weight: 3, arbitrary: fc.constant("heavy") },
  fc.constantFrom("", " ", " 1", "2\t", "01", "a,b", 'a"b', "a\nb", "é", "a key of more than sixteen bytes"),
);
const table = fc.record({
  rows: fc.array(fc.tuple(keyPart, fc.constantFrom("x", "x", "x", "x", "y", ""), text), {
    maxLength: 120,
    size: "max",
  }),
  delimiter: fc.constantFrom(",", ";"),
  lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
  quotesAll: fc.boolean(),
});
const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const scenario = fc.record({
  tables: fc.tuple(table, table),
  parts: between(1, 2),
  matchEmpty: fc.boolean(),
  indicator: fc.constantFrom(undefined, "from"),
  keepsUnmatched: fc.boolean(),
  threads: between(2, 3),
  sizes: fc.record({
    split: between(20, 2000),
    table: fc.oneof(between(100, 4000), between(4000, 40000)),
    run: between(50, 3000),
    output: between(1, 3000),
    partition: between(300, 6000),
  }),
});

/** Each row starts with its number, which shows where an output row came from. */
function csvOf({ rows, delimiter, lineEnd, quotesAll }, names) {
  const cell = (field) => (quotesAll || /[,;"\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
  const all = [names, ...rows.map((row, at) => [String(at), ...row])];
  return all.map((row) => row.map(cell).join(delimiter) + lineEnd).join("");
}

async function load(name, { rows }) {
  await query(`CREATE OR REPLACE TABLE ${name} (n INTEGER, a VARCHAR, b VARCHAR, v VARCHAR)`);
  const appender = await duckdb.createAppender(name);
  rows.forEach((row, at) => {
    appender.appendInteger(at);
    for (const field of row) appender.appendVarchar(field);
    appender.endRow();
  });
  appender.closeSync();
}

/** What DuckDB makes of a scenario. Rows come in the order of `--order left`. */
async function oracle(kind, keys, { tables, matchEmpty, indicator }) {
  await load("l", tables[0]);
  await load("r", tables[1]);
  const part = (side, key) => `nullif(trim(${side}.${key}, ' \t'), ${matchEmpty ? "NULL" : "''"})`;
  const on = keys.map((key) => `${part("l", key)} = ${part("r", key)}`).join(" AND ") || "true";
  const hasRight = kind !== "semi" && kind !== "anti";
  const columns = ["n", "a", "b", "v"];
  const cells = [
    ...columns.map((name) => (hasRight && keys.includes(name) ? `coalesce(l.${name}, r.${name})` : `l.${name}`)),
    ...columns.filter((name) => hasRight && !keys.includes(name)).map((name) => `r.${name}`),
  ];
  const presence = "CASE WHEN l.n IS NULL THEN 'right' WHEN r.n IS NULL THEN 'left' ELSE 'both' END";
  if (indicator) cells.push(hasRight ? presence : kind === "semi" ? "'both'" : "'left'");
  const select = (list, rest) => query(`SELECT ${list.map((cell) => `coalesce(${cell}::VARCHAR, '')`)} FROM ${rest}`);

  const fates = async (side, other, { rows }) => {
    const alone = `${side} ANTI JOIN ${other} ON ${on}`;
    const unmatchedRows = await select(columns, `${alone} ORDER BY ${side}.n`);
    const isEmpty = keys.map((key) => `${part(side, key)} IS NULL`).join(" OR ") || "false";
    const emptyKey = Number((await query(`SELECT count(*) FROM ${side} WHERE ${isEmpty}`))[0][0]);
    const [matched, unmatched] = [rows.length - unmatchedRows.length, unmatchedRows.length - emptyKey];
    return { unmatchedRows, account: { rows: rows.length, matched, unmatched, emptyKey, skipped: 0, setAside: 0 } };
  };
  const from = `l ${kind === "cross" ? "inner" : kind} JOIN r ON ${on}`;
  return {
    rows: await select(cells, `${from} ORDER BY l.n NULLS LAST${hasRight ? ", r.n" : ""}`),
    left: await fates("l", "r", tables[0]),
    right: await fates("r", "l", tables[1]),
  };
}

const asLines = (rows) => rows.map((row) => JSON.stringify(row));
const asSet = (rows) => asLines(rows).sort();

/** An output row's key, as text that sorts as keys do. One that matches nothing comes first. */
function sortKey(row, { parts, matchEmpty }) {
  const key = row.slice(1, 1 + parts).map((part) => part.replace(/^[ \t]+|[ \t]+$/g, ""));
  return matchEmpty || key.every(Boolean) ? Buffer.from(key.join("\0")).toString("hex") : "";
}

async function check(kind, strategy, order, drawn) {
  const { tables, parts, matchEmpty, indicator, keepsUnmatched, threads, sizes } = drawn;
  const keys = kind === "cross" ? [] : ["a", "b"].slice(0, parts);
  const [left, right] = tables.map((table) => csvOf(table, ["n", "a", "b", "v"]));
  const folder = scratch({ left, right });
  const path = (name) => joinPath(folder, name);
  const run = async (threads, output) => {
    const aside = keepsUnmatched ? { unmatchedLeft: path("left-alone"), unmatchedRight: collector() } : {};
    const options = { [kind]: true, on: keys.length ? keys : undefined, strategy, order, matchEmpty, indicator };
    const account = await join(path("left"), path("right"), {
      ...options,
      ...aside,
      quotes: true,
      sizes,
      threads,
      output,
    });
    const texts = [output, ...Object.values(aside)].map((place) => place.text ?? readFileSync(place, "utf8"));
    return { account, texts };
  };
  const { account, texts } = await run(threads, path("out"));
  expect(await run(1, collector())).toEqual({ account, texts });

  const expected = await oracle(kind, keys, drawn);
  const [rows, ...alone] = texts.map((text) => rowsOf(text, { delimiter: tables[0].delimiter }).slice(1));
  expect(asSet(rows)).toEqual(asSet(expected.rows));
  if (keepsUnmatched)
    expect(alone.map(asSet)).toEqual([expected.left.unmatchedRows, expected.right.unmatchedRows].map(asSet));
  expect(account).toMatchObject({ left: expected.left.account, right: expected.right.account });
  expect(account.outputRows).toBe(rows.length);

  const broadcastsRight = strategy === "broadcast" && Buffer.byteLength(right) * 1.25 <= sizes.table;
  const promised = order ?? (strategy === "sort" ? "key" : broadcastsRight ? "left" : undefined);
  if (promised === "left") expect(asLines(rows)).toEqual(asLines(expected.rows));
  if (promised === "key" && kind !== "cross") {
    const written = rows.map((row) => sortKey(row, drawn));
    expect(written).toEqual(written.toSorted());
  }
}

const WAYS = KINDS.flatMap((kind) => STRATEGIES.flatMap((strategy) => ORDERS.map((order) => [kind, strategy, order])));

test.for(WAYS)("a %s join by %s, in the order %s, agrees with DuckDB", (way) =>
  fc.assert(
    fc.property(fc.noBias(scenario), (drawn) => check(...way, drawn)),
    { numRuns: Number(JOIN_RUNS), seed: Number(JOIN_SEED) * WAYS.length + WAYS.indexOf(way), endOnFailure: true },
  ),
);

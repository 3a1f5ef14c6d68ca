// Random typed tables that DuckDB writes in every way it can, read in tiny splits and joined.
import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { join } from "../../../dist/index.js";
import { check } from "../../faults/seeded.ts";
import { rowsOf, STRATEGIES } from "../../join/support.ts";
import { scratch } from "../../support/files.ts";
import { parquetOf, query } from "./duckdb.ts";
import { typeOfDepth, valueOrNull } from "./random-types.ts";
import { readRows } from "./read-rows.ts";

const between = (min, max) => fc.noBias(fc.integer({ min, max }));

/** Each column repeats a few values, in a period of its own. */
const table = (mostRows) =>
  fc.record({
    columns: fc.array(
      typeOfDepth(3).chain((type) => fc.array(valueOrNull(type), { minLength: 1, maxLength: 12 })),
      { minLength: 1, maxLength: 6 },
    ),
    rows: between(0, mostRows),
    options: fc
      .tuple(
        fc.constantFrom("uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw"),
        fc.constantFrom("V1", "V2"),
        fc.constantFrom(0, 1000),
      )
      .map(([codec, version, words]) => {
        return `COMPRESSION ${codec}, PARQUET_VERSION ${version}, DICTIONARY_SIZE_LIMIT ${words}, ROW_GROUP_SIZE 2048`;
      }),
  });

function fileOf({ columns, rows, options }, keys = "") {
  const picked = columns.map((values, at) => `[${values.map(({ sql }) => sql)}][i % ${values.length} + 1] AS c${at}`);
  return parquetOf(`SELECT ${keys} ${picked} FROM range(${rows}) t(i)`, options);
}

const textsOf = ({ columns }, row) => columns.map((values) => values[row % values.length].text);

test("every value is read as its text, whatever the splits, their order and the columns in use", async () => {
  const property = fc.asyncProperty(table(5000), between(500, 40_000), fc.nat(), async (given, splitBytes, seed) => {
    const bytes = await fileOf(given);
    const expected = Array.from({ length: given.rows }, (_, row) => textsOf(given, row));
    expect(JSON.stringify((await readRows(bytes)).rows)).toBe(JSON.stringify(expected));

    const columns = [...given.columns.keys()].filter((column) => (seed >> column) & 1);
    const order = (splits) => splits.toSorted((a, b) => (a % 3) - (b % 3));
    const chosen = expected.map((row) => row.map((text, column) => (columns.includes(column) ? text : null)));
    expect(JSON.stringify((await readRows(bytes, { splitBytes, order, columns })).rows)).toBe(JSON.stringify(chosen));
  });
  await check(40, property);
});

test("a join of two Parquet files agrees with DuckDB", async () => {
  const sizes = fc.record({
    split: between(300, 20_000),
    table: between(2000, 400_000),
    partition: between(5000, 50_000),
  });
  const plan = fc.record({
    how: fc.constantFrom("inner", "left", "right", "full"),
    strategy: fc.constantFrom(...STRATEGIES),
    threads: between(1, 3),
    sizes,
  });
  const property = fc.asyncProperty(table(2500), table(2500), plan, async (left, right, { how, ...options }) => {
    // The keys have different types, and some are null.
    const folder = scratch({
      "l.parquet": await fileOf(left, "nullif(i % 900, 7)::SMALLINT AS k, i AS l,"),
      "r.parquet": await fileOf(right, "nullif(i * 7 % 1300, 14)::VARCHAR AS k, i AS r,"),
    });
    const [l, r, output] = ["l.parquet", "r.parquet", "out.csv"].map((name) => joinPath(folder, name));
    await join(l, r, { ...options, [how]: true, on: "k", output });
    const pairs = await query(
      `SELECT coalesce(a.k::VARCHAR, b.k), l::INT, r::INT FROM '${l}' a ${how} JOIN '${r}' b ON a.k::VARCHAR = b.k`,
    );
    const fieldsOf = (given, row) => [row, ...(row === null ? given.columns.map(() => null) : textsOf(given, row))];
    const expected = pairs.map(([key, a, b]) =>
      [key, ...fieldsOf(left, a), ...fieldsOf(right, b)].map((text) => `${text ?? ""}`),
    );
    const sorted = (rows) =>
      rows
        .map((row) => JSON.stringify(row))
        .sort()
        .join("\n");
    expect(sorted(rowsOf(readFileSync(output, "utf8"), { from: 2 }))).toBe(sorted(expected));
  });
  await check(8, property);
});

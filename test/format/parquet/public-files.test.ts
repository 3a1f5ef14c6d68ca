// Files of Apache's parquet-testing set, against DuckDB.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DATA, hasData } from "../../support/files.ts";
import { query } from "./duckdb.ts";
import { readRows } from "./read-rows.ts";

const FOLDER = join(DATA, "parquet-testing");
const files = hasData ? readdirSync(FOLDER).filter((name) => name.endsWith(".parquet")) : ["any file"];

/** Whether our text stands for a value as DuckDB gives it to JavaScript. */
function agrees(text, value, type) {
  if (text === null || value === null) return text === value;
  if (type === "BLOB") return text === value.toBase64();
  if (type === "TIMESTAMP") return Date.parse(`${text}Z`) === value.getTime();
  if (type === "FLOAT") return Object.is(Math.fround(Number(text)), value);
  if (type === "DOUBLE") return Object.is(Number(text), value);
  return text === value;
}

function asCompared(name, type) {
  if (/^(BLOB|TIMESTAMP|FLOAT|DOUBLE)$/.test(type)) return `"${name}"`;
  // DuckDB writes a nested double as 1.0.
  return /^(STRUCT|MAP)|]$/.test(type) ? `replace(to_json("${name}"), '.0,', ',')` : `"${name}"::VARCHAR`;
}

test.skipIf(!hasData).for(files)("%s is read as DuckDB reads it, whole and in tiny splits", async (name) => {
  const path = join(FOLDER, name);
  const columns = await query(`SELECT column_name, column_type FROM (DESCRIBE FROM '${path}')`);
  const expected = await query(`SELECT ${columns.map(([column, type]) => asCompared(column, type))} FROM '${path}'`);
  const { names, rows } = await readRows(readFileSync(path));
  expect(names).toEqual(columns.map(([column]) => column));
  expect(rows).toHaveLength(expected.length);
  const wrong = rows.flatMap((row, at) =>
    row.flatMap((text, column) =>
      agrees(text, expected[at][column], columns[column][1]) ? [] : [[text, expected[at][column]]],
    ),
  );
  expect(wrong).toEqual([]);
  const backwards = { splitBytes: Math.ceil(JSON.stringify(rows).length / 40), order: (splits) => splits.toReversed() };
  expect((await readRows(readFileSync(path), backwards)).rows).toEqual(rows);
});

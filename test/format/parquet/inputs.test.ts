// Parquet as users meet it: in folders, on standard input, in jobs, and when it cannot be read.
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import * as M from "mrjoin";
import { describe, expect, test } from "vitest";
import { command } from "../../join/support.ts";
import { execute, MEASURED, mrjoin, peakMegabytes } from "../../support/command.ts";
import { linesOf, readFolder, scratch } from "../../support/files.ts";
import { quietly } from "../../support/quietly.ts";
import { typesOf } from "../parquet-oracle.ts";
import { splitEvery } from "../read.ts";
import { parquetOf, query } from "./duckdb.ts";
import { readRows } from "./read-rows.ts";

const ONE = { "one.csv": "added\nx\n" };
const crossed = (files, left, options) =>
  command({ ...files, ...ONE }, `${left} one.csv --cross --order left -q`, options);

describe("a folder", () => {
  test("gives its files the columns of its subfolders, as DuckDB escapes them", async () => {
    const folder = scratch(ONE);
    const rows = "(VALUES (1, 2025, 'a/b=c%'), (2, 2026, 'São Paulo'), (3, 2026, NULL)) t(id, year, city)";
    await query(`COPY (FROM ${rows}) TO '${folder}/sales' (FORMAT parquet, PARTITION_BY (year, city))`);
    const { stdout } = await mrjoin(folder, ["join", "sales", "one.csv", "--cross", "--output-format", "jsonl"]);
    expect(
      stdout
        .trim()
        .split("\n")
        .sort()
        .map((line) => JSON.parse(line)),
    ).toEqual([
      { id: 1, year: "2025", city: "a/b=c%", added: "x" },
      { id: 2, year: "2026", city: "São Paulo", added: "x" },
      { id: 3, year: "2026", city: null, added: "x" },
    ]);
  });

  test.for([
    ["run=1/t", "id,year,added\n1,50%,x\n"],
    ["run=1/t/*/*.parquet", "id,year,added\n1,50%,x\n"],
    ["run=*/t", "id,run,year,added\n1,1,50%,x\n"],
    ["run=1/t/year=50%/a.parquet", "id,added\n1,x\n"],
  ])("counts only subfolders below what %s names", async ([input, expected]) => {
    const files = { "run=1/t/year=50%/a.parquet": await parquetOf("SELECT 1 AS id"), "run=1/t/_SUCCESS": "" };
    expect((await crossed(files, input)).stdout).toBe(expected);
  });

  test("may have files whose columns differ in order and type", async () => {
    const a = await parquetOf("SELECT 1::INT AS id, 'one' AS name");
    const b = await parquetOf("SELECT 'two' AS name, 2.5::DOUBLE AS id");
    const empty = await parquetOf("SELECT 1 AS id, 1 AS name WHERE false");
    const { stdout } = await crossed({ "t/a.parquet": a, "t/b": b, "t/c.parquet": empty }, "t");
    expect(stdout).toBe("id,name,added\n1,one,x\n2.5,two,x\n");
  });

  test("keeps a column's type where one file has Arrow's null type for it", async () => {
    const names = ["price", "picture"];
    const nulls = names.map((name) => ({
      name,
      type: "INT32",
      repetition_type: "OPTIONAL",
      logical_type: { type: "NULL" },
    }));
    const schema = [{ name: "root", num_children: names.length }, ...nulls];
    const a = Buffer.from(parquetWriteBuffer({ schema, columnData: names.map((name) => ({ name, data: [null] })) }));
    const b = await parquetOf("SELECT 1.5::DOUBLE AS price, 'a'::BLOB AS picture");
    const folder = scratch({ ...ONE, "t/a.parquet": a, "t/b.parquet": b });
    const output = join(folder, "out.parquet");
    await M.join(join(folder, "t"), join(folder, "one.csv"), { cross: true, order: "left", output });
    expect(Object.fromEntries(await typesOf(`'${output}'`))).toMatchObject({ price: "DOUBLE", picture: "BLOB" });
  });

  test.for([
    ["1 AS id", 't/b.parquet: has no column "name", which t/a.parquet has'],
    ["1 AS id, 'a' AS name, 2 AS more", 't/b.parquet: has a column "more", which t/a.parquet lacks'],
    ["1 AS id, 'a'::BLOB AS name", 't/b.parquet: its column "name" is binary, but not in t/a.parquet'],
  ])("is refused if a later file has %s", async ([columns, message]) => {
    const files = {
      "t/a.parquet": await parquetOf("SELECT 1 AS id, 'a' AS name"),
      "t/b.parquet": await parquetOf(`SELECT ${columns}`),
    };
    expect(await crossed(files, "t")).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
  });
});

test("standard input is known as Parquet by its first bytes, even within gzip", async () => {
  const bytes = await parquetOf("SELECT 7 AS id, [1, NULL] AS list");
  for (const input of [bytes, gzipSync(bytes)]) {
    expect((await crossed({}, "-", { input })).stdout).toBe('id,list,added\n7,"[1,null]",x\n');
  }
});

test("rows of lists are read across many small pages, from any row on", async () => {
  const data = Array.from({ length: 600 }, (_, row) =>
    row % 7 ? Array(row % 100 ? row % 5 : 5000).fill(`v${row}`) : null,
  );
  const schema = [
    { name: "root", num_children: 1 },
    { name: "a", repetition_type: "OPTIONAL", converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { name: "element", repetition_type: "OPTIONAL", type: "BYTE_ARRAY", converted_type: "UTF8" },
  ];
  const bytes = parquetWriteBuffer({ schema, columnData: [{ name: "a", data, encoding: "PLAIN" }], pageSize: 100 });
  const { rows } = await readRows(new Uint8Array(bytes), { splitBytes: 3000, order: (splits) => splits.toReversed() });
  expect(rows.flat()).toEqual(data.map((list) => list && JSON.stringify(list)));
});

describe("a file that cannot be read", () => {
  const withTail = (bytes, tail) => Buffer.concat([bytes.subarray(0, -tail.length), Buffer.from(tail, "latin1")]);

  test.for([
    ["is cut short", (bytes) => bytes.subarray(0, -20), "the file is cut short"],
    ["is encrypted", (bytes) => withTail(bytes, "PARE"), "the file is encrypted"],
    ["claims a huge footer", (bytes) => withTail(bytes, "\xff\xff\xff\x7fPAR1"), "the file is damaged"],
    ["is text", () => "id\n1\n", "not a Parquet file"],
    ["is empty", () => "", "not a Parquet file"],
  ])("is refused if it %s", async ([, change, message]) => {
    const { code, stderr } = await crossed({ "t.parquet": change(await parquetOf("SELECT 1 AS id")) }, "t.parquet");
    expect([code, stderr]).toEqual([1, expect.stringContaining(`t.parquet: ${message}`)]);
  });

  test("names the row and column of a bad value, unless the column is not used", async () => {
    const sql = "SELECT i AS id, if(i = 4999, 'spoilt', 'fine') AS name FROM range(6000) t(i)";
    const bytes = await parquetOf(sql, "COMPRESSION uncompressed, ROW_GROUP_SIZE 2048");
    bytes[bytes.indexOf("spoilt")] = 0xff;
    const files = { "t.parquet": bytes, "ids.csv": "id\n4999\n" };
    const { stderr } = await command(files, "ids.csv t.parquet --on id");
    expect(stderr).toContain('t.parquet:5000: in this row, column "name": it holds text that is not valid UTF-8');
    expect((await command(files, "ids.csv t.parquet --on id --semi")).stdout).toBe("id\n4999\n");
  });

  test.skipIf(process.platform !== "linux").for([
    ["a page", "SELECT repeat('x', 60_000_000) AS a", /t.parquet:1: .* takes over .* MB; raise --memory/],
    [
      "a row",
      "SELECT list_resize([repeat('x', 1000)], 50_000, repeat('x', 1000)) AS a",
      /t.parquet:1: a record is longer than/,
    ],
  ])("is refused within --memory if %s unpacks to too much", async ([, sql, message]) => {
    const folder = scratch({ ...ONE, "t.parquet": await parquetOf(sql, "COMPRESSION zstd, DICTIONARY_SIZE_LIMIT 10") });
    const { stderr } = await execute(folder, [
      ...MEASURED,
      "join",
      "t.parquet",
      "one.csv",
      "--cross",
      "--memory",
      "128M",
    ]);
    expect(stderr).toMatch(message);
    expect(peakMegabytes(stderr)).toBeLessThan(128);
  });
});

describe("a job", () => {
  function jobOf(format, map, settings) {
    class RowMapper extends M.Mapper {
      map(number, row, context) {
        context.write(map(number.get(), row), null);
      }
    }
    return new M.Job(new M.Configuration(settings))
      .setInputFormatClass(format)
      .setMapperClass(RowMapper)
      .setNumReduceTasks(0);
  }

  async function rowsSeen(sql, options) {
    const seen = [];
    const job = jobOf(new M.ParquetInputFormat(options), (_number, row) => seen.push(row));
    M.FileInputFormat.addInputPath(job, "in");
    await new M.JobDriver(job).withInput("in", await parquetOf(sql)).run();
    return seen;
  }

  test("gets typed values", async () => {
    const sql = `SELECT 1 AS int, 9007199254740993 AS big, 'NaN'::DOUBLE AS nan, true AS flag, 1.50 AS price, '' AS empty,
      NULL AS nothing, DATE '2026-01-31' AS day, 'ab'::BLOB AS bytes, [[], NULL, [-9007199254740993, 2]] AS lists,
      MAP {2: {'x"': 'a\\"]', y: 0.10}, 1: NULL} AS map, MAP {[1]: 'null'} AS odd, 5 AS __proto__`;
    const [row] = await rowsSeen(sql);
    expect(Object.entries(row)).toEqual([
      ...Object.entries({
        int: 1,
        big: 9007199254740993n,
        nan: NaN,
        flag: true,
        price: "1.50",
        empty: "",
        nothing: null,
      }),
      ...Object.entries({
        day: "2026-01-31",
        bytes: Uint8Array.of(97, 98),
        lists: [[], null, [-9007199254740993n, 2]],
      }),
      [
        "map",
        new Map([
          [2, { 'x"': 'a\\"]', y: "0.10" }],
          [1, null],
        ]),
      ],
      ["odd", new Map([[[1], "null"]])],
      ["__proto__", 5],
    ]);
  });

  test("gets only the columns that it asks for", async () => {
    const sql = "SELECT 1 AS a, [2] AS b, 3 AS c";
    expect((await rowsSeen(sql, { columns: ["c", "a"] })).map(Object.entries)).toEqual([
      [
        ["c", 3],
        ["a", 1],
      ],
    ]);
    expect(await rowsSeen(sql, { columns: [] })).toEqual([{}]);
    await expect(rowsSeen(sql, { columns: ["d"] })).rejects.toThrow('in has no column "d"');
    expect(() => new M.ParquetInputFormat({ columns: { a: 1 } })).toThrow("takes an array of names");
  });

  async function run(map) {
    const bytes = await parquetOf("SELECT i FROM range(5000) t(i)", "ROW_GROUP_SIZE 2048");
    const folder = scratch({ "in/day=1/t.parquet": bytes });
    const job = jobOf(new M.ParquetInputFormat(), map, splitEvery("3K"));
    M.FileInputFormat.addInputPath(job, join(folder, "in"));
    M.FileOutputFormat.setOutputPath(job, join(folder, "out"));
    await quietly(() => job.waitForCompletion());
    return linesOf(readFolder(folder, "out"));
  }

  test("gets every row once with its number, over many splits", async () => {
    const lines = await run((number, { i, day }) => `${number} ${i} ${day}`);
    expect(lines).toEqual(Array.from({ length: 5000 }, (_, row) => `${row} ${row} 1`));
  });

  test("names the row at which its mapper fails", async () => {
    await expect(run((_number, { i }) => (i === 4321 ? JSON.parse("") : i))).rejects.toThrow(
      "t.parquet:4322: RowMapper.map()",
    );
  });
});

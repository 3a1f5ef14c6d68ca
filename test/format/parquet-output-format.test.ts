import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as M from "mrjoin";
import { expect, test } from "vitest";
import { lines } from "../join/support.ts";
import { scratch } from "../support/files.ts";
import { quietly } from "../support/quietly.ts";
import { query, textsOf, typesOf } from "./parquet-oracle.ts";

/** A map-only job whose mapper passes each line and its context to `map`. */
function jobOf(columns, map, settings) {
  class TestMapper extends M.Mapper {
    map(_offset, line, context) {
      map(line.get(), context);
    }
  }
  return new M.Job(new M.Configuration(settings))
    .setOutputFormatClass(new M.ParquetOutputFormat({ columns }))
    .setMapperClass(TestMapper)
    .setNumReduceTasks(0);
}

async function run(job, text = "x\n") {
  const folder = scratch({ in: text });
  M.FileInputFormat.addInputPath(job, join(folder, "in"));
  M.FileOutputFormat.setOutputPath(job, join(folder, "out"));
  await quietly(() => job.waitForCompletion());
  return join(folder, "out");
}

const parts = (folder, output = "part") => `'${folder}/${output}-*.parquet'`;

test("typed values fill the columns in order, or by name", async () => {
  const columns = {
    word: "string",
    n: "integer",
    price: "decimal(5,2)",
    day: "date",
    at: "timestamptz",
    raw: "binary",
    tags: ["string"],
    place: { x: "double", ok: "boolean" },
  };
  const day = new Date("2026-01-31");
  const job = jobOf(columns, (_line, context) => {
    context.write(new M.Text("a"), [2n ** 62n, "1.5", day, day, Uint8Array.of(65), ['"\n', null], { ok: true, x: -0 }]);
    context.write(new M.Text(""), { n: new M.IntWritable(3), day: Temporal.PlainDate.from("2024-02-29"), tags: [] });
    context.write({ word: "c", place: {} }, new M.LongWritable(4));
  });
  const source = parts(await run(job));
  await query("SET TimeZone = 'UTC'");
  expect((await typesOf(source)).map(([, type]) => type).join(" | ")).toBe(
    "VARCHAR | BIGINT | DECIMAL(5,2) | DATE | TIMESTAMP WITH TIME ZONE | BLOB | VARCHAR[] | STRUCT(x DOUBLE, ok BOOLEAN)",
  );
  expect(await textsOf(source)).toEqual([
    [
      "a",
      "4611686018427387904",
      "1.50",
      "2026-01-31",
      "2026-01-31 00:00:00+00",
      "A",
      `['"\n', NULL]`,
      "{'x': -0.0, 'ok': true}",
    ],
    ["", "3", null, "2024-02-29", null, null, "[]", null],
    ["c", "4", null, null, null, null, null, "{'x': NULL, 'ok': NULL}"],
  ]);
});

test("a job reads back the numbers that a job wrote", async () => {
  const integers = [
    0,
    9,
    10,
    -1,
    999_999_999,
    10 ** 9,
    2 ** 31 - 1,
    2 ** 31,
    10 ** 15 - 1,
    2 ** 53 - 1,
    2n ** 53n + 1n,
  ];
  const doubles = [-0, 0.1, -2.675, 1e-6, 1e-7, 9999999.99999999, 0.1 + 0.2, 123456789012.34, 1e21, Number.NaN, -1 / 0];
  const rows = integers.map((n, at) => ({ n, x: doubles[at] }));
  const written = await run(
    jobOf({ n: "integer", x: "double" }, (_line, context) => {
      for (const row of rows) context.write(null, row);
    }),
  );
  const read = [];
  class RowMapper extends M.Mapper {
    map(_number, row) {
      read.push(row);
    }
  }
  const job = new M.Job()
    .setInputFormatClass(new M.ParquetInputFormat())
    .setMapperClass(RowMapper)
    .setNumReduceTasks(0);
  await run(job, readFileSync(join(written, "part-m-00000.parquet")));
  expect(read).toEqual(rows);
});

test("parts of many row groups, named outputs and empty parts are all readable, and not compressed again", async () => {
  const settings = { "mapreduce.task.io.sort.mb": 0.5, "mapreduce.input.fileinputformat.split.maxsize": "200K" };
  const job = jobOf(
    { n: "integer" },
    (line, context) => {
      const n = Number(line);
      if (n < 40000) context.write(n, M.NullWritable.get());
      else new M.MultipleOutputs(context).write("late", n, M.NullWritable.get());
    },
    settings,
  );
  M.MultipleOutputs.addNamedOutput(job, "late", job.definition.outputFormat);
  M.FileOutputFormat.setCompressOutput(job, true);
  const folder = await run(
    job,
    lines(80000, (at) => at),
  );
  expect(readdirSync(folder)).toContain("part-m-00002.parquet");
  const summary = (output) => textsOf(`(SELECT count(DISTINCT n), min(n), max(n) FROM ${parts(folder, output)})`);
  expect(await summary("part")).toEqual([["40000", "0", "39999"]]);
  expect(await summary("late")).toEqual([["40000", "40000", "79999"]]);
});

test.for([
  [["a", 1.5], 'the column "n" takes a whole number of at most 64 bits, not the number 1.5'],
  [["a", 2 ** 60], 'the column "n" takes a whole number'],
  [["a", [1, 2]], "a row of 3 fields was written to 2 columns"],
  [["a", null], "a row of 1 field was written to 2 columns"],
  [["a", undefined], "undefined was written"],
  [["a", { m: 1 }], 'no column "m"'],
  [["a", { word: "b" }], 'both fill the column "word"'],
  [[null, { word: {} }], 'the column "word" takes a string'],
])("the record %j is refused, and leaves nothing behind", async ([record, message]) => {
  const job = jobOf({ word: "string", n: "integer" }, (_line, context) => {
    expect(() => context.write(...record)).toThrow(message);
    context.write("b", 2);
  });
  expect(await textsOf(parts(await run(job)))).toEqual([["b", "2"]]);
});

test("columns must be given, with known types", async () => {
  expect(() => new M.ParquetOutputFormat({})).toThrow("names and types");
  await expect(run(jobOf({ n: "int" }, () => {}))).rejects.toThrow('column "n" takes binary, integer');
});

test("the test driver shows the records as JSON Lines", async () => {
  const job = jobOf({ n: "integer" }, (line, context) => context.write(null, { n: Number(line) }));
  M.FileInputFormat.addInputPath(job, "in");
  expect((await new M.JobDriver(job).withInput("in", "7\n").run()).output).toEqual(['{"n":7}']);
});

test("the test driver reads the bytes of a Parquet file", async () => {
  const folder = scratch({ "l.csv": "id,a\n1,x\n", "r.csv": "id\n1\n" });
  const output = `${folder}/in.parquet`;
  await M.join(`${folder}/l.csv`, `${folder}/r.csv`, { on: "id", type: { id: "integer" }, output });
  const job = jobOf({ id: "integer", a: "string" }, () => {}).setMapperClass(
    class extends M.Mapper {
      map(_number, row, context) {
        context.write(null, row);
      }
    },
  );
  job.setInputFormatClass(M.ParquetInputFormat);
  M.FileInputFormat.addInputPath(job, "in");
  const driver = new M.JobDriver(job).withInput("in", readFileSync(output));
  expect((await driver.run()).output).toEqual(['{"id":1,"a":"x"}']);
});

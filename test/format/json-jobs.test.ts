import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import * as M from "mrjoin";
import { expect, test } from "vitest";
import { check } from "../faults/seeded.ts";
import { lines } from "../join/support.ts";
import { linesOf, readFolder, scratch } from "../support/files.ts";
import { quietly } from "../support/quietly.ts";
import { rowText } from "./json-texts.ts";
import { splitEvery } from "./read.ts";

function jobOf(map, { input = new M.JsonLinesInputFormat(), output = new M.JsonLinesOutputFormat(), settings } = {}) {
  class TestMapper extends M.Mapper {
    map(offset, row, context) {
      context.write(...map(offset, row));
    }
  }
  return new M.Job(new M.Configuration(settings))
    .setInputFormatClass(input)
    .setOutputFormatClass(output)
    .setMapperClass(TestMapper)
    .setNumReduceTasks(0);
}

async function drive(text, map, options) {
  const job = jobOf(map, options);
  M.FileInputFormat.addInputPath(job, "in");
  return (await new M.JobDriver(job).withInput("in", text).run()).output;
}

async function runOnFile(name, bytes, options) {
  const folder = scratch({ [name]: bytes });
  const job = jobOf((_offset, row) => [null, row], options);
  M.FileInputFormat.addInputPath(job, join(folder, name));
  M.FileOutputFormat.setOutputPath(job, join(folder, "out"));
  await quietly(() => job.waitForCompletion());
  return linesOf(readFolder(folder, "out"));
}

test("a mapper gets each row's offset and typed values", async () => {
  const seen = [];
  const text = '{"a": 1.5, "b": [true, null]}\n\n{"n": -9007199254740993, "s": ":1234567890123456", "f": 1e21}';
  await drive(text, (offset, row) => [seen.push([offset.get(), row]), null]);
  expect(seen).toEqual([
    [0, { a: 1.5, b: [true, null] }],
    [31, { n: -9007199254740993n, s: ":1234567890123456", f: 1e21 }],
  ]);
});

test("rows in any spelling are read as by JSON.parse, and written so that they read back the same", () => {
  const exact = (_name, value, { source }) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value;
  const named = (name, value, context) =>
    Math.abs(typeof value === "number" && value) === Infinity ? String(value) : exact(name, value, context);
  const bigAsNumber = (_name, value) => (typeof value === "bigint" ? Number(value) : value);
  async function run(texts) {
    const seen = [];
    const written = await drive(texts.join("\n"), (_offset, row) => [null, seen[seen.push(row) - 1]]);
    expect(seen).toEqual(texts.map((text) => JSON.parse(text, exact)));
    // A double such as 1e20 is written as an integer, so the lines are compared as doubles.
    const asDoubles = (text) => JSON.stringify(JSON.parse(text, named), bigAsNumber);
    expect(written.map(asDoubles)).toEqual(texts.map(asDoubles));
  }
  return check(60, fc.asyncProperty(fc.array(rowText(" \t"), { maxLength: 40, size: "max" }), run));
});

test("a bad row is an error at its line", async () => {
  await expect(drive('{"a":1}\n{"a":}', () => [null, null])).rejects.toThrow(/^in:2: invalid JSON: .*fix the row$/);
});

class Point {
  x = new M.IntWritable(1);
  unset = undefined;
}

test.for([
  [[new M.Text("a"), new M.FloatWritable(0.1)], '{"key":"a","value":0.1}'],
  [
    [new Point(), { n: 2n ** 64n, at: new Date(0) }],
    '{"x":1,"n":18446744073709551616,"at":"1970-01-01T00:00:00.000Z"}',
  ],
  [[M.NullWritable.get(), [Number.NaN, -0, undefined, M.NullWritable.get()]], '{"value":["NaN",-0,null,null]}'],
  [
    [
      { a: 1, b: "é", c: null },
      { d: true, e: "", f: -0 },
    ],
    '{"a":1,"b":"é","c":null,"d":true,"e":"","f":-0}',
  ],
  [[{}, new Map([["s", new Set([new M.BooleanWritable(true)])]])], '{"s":[true]}'],
  [[new M.BytesWritable(Buffer.from("hi")), M.CsvRecord.of({ a: "\n" })], '{"key":"aGk=","a":"\\n"}'],
  [[null, { b: Buffer.from("hi"), raw: JSON.rawJSON("1.10") }], '{"b":"aGk=","raw":1.10}'],
])("record %# is written as one object", async ([record, line]) => {
  expect(await drive("{}", () => record)).toEqual([line]);
});

test("the fields of a plain key and value can be named", async () => {
  const output = new M.JsonLinesOutputFormat({ keyField: "word", valueField: "count" });
  expect(await drive("{}", () => ["a", 1], { output })).toEqual(['{"word":"a","count":1}']);
});

test.for([
  [[{ a: 1 }, { a: 2 }], 'both have a field "a"'],
  [["a", undefined], "undefined was written"],
  [[null, { error: new Error("lost") }], "has no fields to write"],
])("record %# would lose data, and is refused", async ([record, message]) => {
  await expect(drive("{}", () => record)).rejects.toThrow(message);
});

test("files are split, decompressed and decoded", async () => {
  const rows = lines(300, (id) => `{"id":${id},"big":${2n ** 60n},"s":"é"}`);
  const expected = rows.trimEnd().split("\n");
  const settings = splitEvery(1000);
  expect(await runOnFile("in.json.gz", gzipSync(`[${expected.join(",\n")}]`), { settings })).toEqual(expected);
  const input = new M.JsonLinesInputFormat({ encoding: "latin1" });
  expect(await runOnFile("in", Buffer.from(rows, "latin1"), { input, settings })).toEqual(expected);
});

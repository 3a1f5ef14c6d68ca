import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { join, joinRows } from "../../dist/index.js";
import { check } from "../faults/seeded.ts";
import { scratch } from "../support/files.ts";
import { collector, command, lines, STRATEGIES, TINY } from "./support.ts";

const TOWNS = "id,town\n1,Leeds\n2,York\n";
const jsonl = (rows) => lines(rows.length, (at) => JSON.stringify(rows[at]));
const parsed = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Joins `l.jsonl` with `r.csv`, or with what `files` holds. */
const run = (left, args = "", files = {}) =>
  command({ "l.jsonl": left, "r.csv": TOWNS, ...files }, `l.jsonl r.csv -q --on id ${args}`.trim());

test("JSON Lines to JSON Lines keeps every value, and the absent side is null", async () => {
  const row = String.raw`"n":1.10,"big":9007199254740993,"s":"7","e":"","t":true,"half":"\ud83d!","c":"\u0001\n\"\\é"`;
  const { stdout } = await run(`{"id":3, ${row}, "o": {"a": [1e400, "x y"]}}\n`, "--left");
  expect(stdout).toBe(`{"id":3,${row},"o":{"a":[1e400,"x y"]},"town":null}\n`);
});

test("CSV becomes strings, under its own names", async () => {
  const files = { "l.csv": 'id,"a ""b"""\n1,"x,\ty"\n2,\n', "r.csv": TOWNS };
  const { read } = await command(files, "l.csv r.csv --on id --crlf -o out.ndjson");
  expect(read("out.ndjson")).toBe(
    '{"id":"1","a \\"b\\"":"x,\\ty","town":"Leeds"}\r\n{"id":"2","a \\"b\\"":"","town":"York"}\r\n',
  );
});

test("two columns of one name are not written as JSON", async () => {
  const result = await command({ "l.csv": "id,a,a\n1,2,3\n", "r.csv": TOWNS }, "l.csv r.csv --on id -o out.jsonl");
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('two columns named "a"') });
});

test("a folder's files may differ in their fields and forms, and need no extension", async () => {
  const files = { "l/a.json": '[\n {\n "id": 1\n }\n]', "l/b": "", "l/c": '{"x":[],"id":2}', "r.csv": TOWNS };
  const { stdout } = await command(files, "l r.csv --on id");
  expect(stdout).toBe('{"id":1,"x":null,"town":"Leeds"}\n{"id":2,"x":[],"town":"York"}\n');
});

test.for(["", "\n", "[ ]\n"])("the file %j has no rows", async (text) => {
  expect((await run(text, "--right")).stdout).toBe('{"id":"1","town":"Leeds"}\n{"id":"2","town":"York"}\n');
});

test("a compressed array on one line may be longer than a record, and than the head of a stream", async () => {
  const rows = Array.from({ length: 20000 }, (_, id) => ({ id }));
  const folder = scratch({ "l.json.gz": gzipSync(JSON.stringify(rows)), "r.csv": TOWNS });
  const options = { on: "id", maxRecord: "1K", sizes: { piece: 1000 }, dryRun: true };
  const { left } = await join(joinPath(folder, "l.json.gz"), joinPath(folder, "r.csv"), options);
  expect(left).toMatchObject({ rows: 20000, matched: 2 });
});

describe("errors", () => {
  test("rows inside one object get advice", async () => {
    const result = await run('{\n "data": [{"id": 1}]\n}');
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("if the rows are inside one object") });
  });

  test.for([
    ['{"id":1}\n\n{"id":2,}', 'l.jsonl:3: invalid JSON: unexpected "}" at character 9; fix the row, or set bad rows'],
    ['{"id":1}\n{"id":2', "l.jsonl:2: invalid JSON: the line ends before its object does"],
    ['{"id":NaN}', "JSON has no such number"],
    ['{"id":"C:\\Users"}', "a backslash at character 10 starts no valid escape"],
    ['{"id":1}\n[1]\n{}', 'l.jsonl:2: expected a JSON object, but found an array, "[1]"'],
    ['{"id":1}\n{"id":1,"\\u0069d":2}', 'l.jsonl:2: the row has the field "id" twice'],
    ['{"id":1,"x":1,"x":2}', 'l.jsonl:1: the row has the field "x" twice'],
    ['[\n{"id":1},\n{"id":2\n"x":3}]', 'l.jsonl:4: invalid JSON: unexpected "\\"" at byte 21 of the file'],
    ['[{"id":1},\n]', "l.jsonl:2: the array has a comma too many"],
    ['[{"id":1},\n{"id":2}', 'l.jsonl: the file starts as a JSON array, but does not end with "]"'],
    [Buffer.from('{"id":1}\n{"id":"é"}', "latin1"), "l.jsonl:2: these bytes are not text"],
    [`{"id":1}\n{"id":"${"x".repeat(2000)}"}`, "l.jsonl:2: a record is longer than 1"],
    ['{"id":1}\r{"id":2}', "after a whole object; end each row with a line feed"],
    ["{}", "no row has a field"],
  ])("%s", async ([text, message]) => {
    expect(await run(text, "--max-record 1K")).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });

  test("bad rows are set aside, and add no column", async () => {
    const { stdout, read } = await run('{"id":1}\r\n{"x":1,}\r\n7\r\n{"id":2}', "--bad-rows bad.jsonl");
    expect(stdout).toBe('{"id":1,"town":"Leeds"}\n{"id":2,"town":"York"}\n');
    expect(parsed(read("bad.jsonl"))).toMatchObject([
      { line: "2", row: '{"x":1,}' },
      { line: "3", row: "7" },
    ]);
  });

  test("--validate names the lines of a repeated key", async () => {
    const { stderr } = await run('[{"id":1},\n\n {"id":2},\n {"id":"2"}]', "--validate 1:1");
    expect(stderr).toContain('l.jsonl:4: the key "2" is also at l.jsonl:3');
  });
});

describe("nested fields", () => {
  const left = jsonl([{ user: { name: "Ann", id: 1 } }, { user: null }, { user: { "i.d": 0, id: 3 } }]);
  const nested = (text, args) =>
    command({ "l.jsonl": text, "r.csv": TOWNS }, `l.jsonl r.csv --right-on id --left-on ${args}`);

  test("are keys, but no new columns", async () => {
    expect((await nested(left, "user.id")).stdout).toBe('{"user":{"name":"Ann","id":1},"town":"Leeds"}\n');
  });

  test("hold the key of a row from the right alone", async () => {
    const { stdout } = await nested(left, "user.id --right");
    expect(parsed(stdout)).toContainEqual({ user: null, "user.id": "2", town: "York" });
  });

  test("can be selected, and their names may hold dots", async () => {
    const { stdout } = await nested(left, "user.id --left --select user.name,user.i.d,user.id --output-format csv");
    expect(stdout).toBe('user.name,user.i.d,user.id\nAnn,,1\n"",,\n,0,3\n');
  });

  test("give way to a field with the whole name", async () => {
    const { stdout } = await nested(`${left}{"user.id":2,"user":{"id":1}}`, "user.id --select town");
    expect(stdout).toBe('{"town":"York"}\n');
  });

  test("must exist", async () => {
    const result = await nested(left, "user.idd");
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('has no column "user.idd"') });
  });
});

describe("a field that is first seen on the last line", () => {
  const left = `${lines(200, () => '{"id":1}')}oops\n{"town":"late","id":2}`;
  const expected = `id,town,town_right\n${lines(200, () => "1,,Leeds")}2,late,York\n`;

  test.for(STRATEGIES.flatMap((strategy) => ["file", "stream"].map((place) => [strategy, place])))(
    "is kept by %s, in a %s",
    async ([strategy, place]) => {
      const folder = scratch({ "l.jsonl": left, "r.csv": TOWNS });
      const [l, r, file, badRows] = ["l.jsonl", "r.csv", "out", "bad.csv"].map((name) => joinPath(folder, name));
      const output = place === "file" ? file : collector();
      const options = { on: "id", strategy, output, badRows, outputFormat: "csv", sizes: TINY, threads: 2 };
      expect((await join(l, r, options)).left).toMatchObject({ rows: 202, matched: 201, setAside: 1 });
      expect(output.text ?? readFileSync(file, "utf8")).toBe(expected);
      expect(readFileSync(badRows, "utf8").match(/,201,/g)).toHaveLength(1);
    },
  );

  test("reaches joinRows()", async () => {
    const folder = scratch({ "l.jsonl": left.replace("oops", ""), "r.csv": TOWNS });
    const options = { on: "id", strategy: "hash", order: "left", sizes: TINY };
    const rows = await Array.fromAsync(joinRows(joinPath(folder, "l.jsonl"), joinPath(folder, "r.csv"), options));
    expect(rows.at(-1).toJSON()).toEqual({ id: "2", town: "late", town_right: "York" });
  });
});

test("random tables join as in a plain model, with tiny splits and buffers", () => {
  const value = fc.oneof(fc.string({ unit: "binary", size: "medium" }), fc.jsonValue({ maxDepth: 2 }));
  const table = (prefix) => {
    const name = fc.oneof(fc.constantFrom("a", "b", "c"), fc.string({ unit: "binary", maxLength: 30 }));
    const fields = fc.dictionary(
      name.map((text) => prefix + text),
      value,
      { maxKeys: 3 },
    );
    const row = fc.tuple(fc.nat(9), fields).map(([id, others]) => ({ id, ...others }));
    return fc.array(row, { minLength: 1, maxLength: 40, size: "max" });
  };
  const nulls = (rows) => Object.fromEntries(rows.flatMap(Object.keys).map((name) => [name, null]));
  const settings = fc.record({ strategy: fc.constantFrom(...STRATEGIES), threads: fc.constantFrom(1, 1, 1, 2) });
  return check(
    40,
    fc.asyncProperty(table("l"), table("r"), settings, async (left, right, options) => {
      const folder = scratch({ "l.jsonl": jsonl(left), "r.json": JSON.stringify(right, null, 1) });
      const [l, r, output] = ["l.jsonl", "r.json", "out.jsonl"].map((name) => joinPath(folder, name));
      await join(l, r, { ...options, on: "id", left: true, order: "left", output, sizes: TINY });
      const empty = { ...nulls(left), ...nulls(right) };
      const expected = left.flatMap((row) => {
        const partners = right.filter(({ id }) => id === row.id);
        return (partners.length > 0 ? partners : [{}]).map((partner) => ({ ...empty, ...row, ...partner }));
      });
      expect(readFileSync(output, "utf8")).toBe(jsonl(expected));
    }),
  );
});

test.for([
  ["100,000 different fields", 100_001, "f", "-o out.parquet"],
  ["fields take over 1.1 MB; raise --memory", 20, "f".repeat(100_000), "--memory 128M"],
])("rows are refused with: %s", async ([message, count, prefix, args]) => {
  const { code, stderr } = await run(
    lines(count, (at) => `{"id":1,"${prefix}${at}":1}`),
    args,
  );
  expect(stderr).toContain(message);
  expect(code).toBe(1);
});

test("empty part files get the advice that reads them as JSON", async () => {
  const files = { "l.csv": TOWNS, "out/part-r-00000": "" };
  expect((await command(files, "l.csv out --on id --left")).stderr).toContain("--right-format jsonl");
  expect((await command(files, "l.csv out --on id --left --right-format jsonl")).stdout).toBe(TOWNS);
});

// The join's Parquet output, read back by DuckDB. PARQUET_RUNS and PARQUET_SEED search further.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { Readable } from "node:stream";
import * as fc from "fast-check";
import { join } from "mrjoin";
import { expect, test } from "vitest";
import { command, lines, STRATEGIES, TINY } from "../join/support.ts";
import { CLI, execute } from "../support/command.ts";
import { DATA, hasData, scratch } from "../support/files.ts";
import { expectTrueStatistics, query, textsOf, typesOf } from "./parquet-oracle.ts";

const { PARQUET_RUNS = 12, PARQUET_SEED = 1 } = process.env;
const SAMPLES = joinPath(DATA, "parquet-testing");

// Each makes a value from the SQL of a random unsigned 64-bit number.
const signed = (n, bits) => `((${n} % (2 ** ${bits})::HUGEINT) - (2 ** ${bits - 1})::HUGEINT)`;
const pick = (n, ...choices) => `[${choices.join()}][(${n} % ${choices.length})::INT + 1]`;
const ORDERED = [
  (n) => `${n} % 2 = 0`,
  (n) => `${signed(n, 8)}::TINYINT`,
  (n) => `${signed(n, 32)}::INT`,
  (n) => `${signed(n, 64)}::BIGINT`,
  (n) => `(${n} % 4294967296)::UINTEGER`,
  (n) => n,
  (n) => `${signed(n, 53)} / 10 ** (${n} % 30)`,
  (n) => `(${signed(n, 30)} / 1000)::FLOAT`,
  (n) =>
    `${pick(n, "'-0.0'", "'0'", "'inf'", "'1e300'", "'5e-324'", "'-1.5'", `if(${n} % 61 = 0, 'nan', '2')`)}::DOUBLE`,
  (n) => `(${signed(n, 20)}::INT * 0.01)::DECIMAL(9, 2)`,
  (n) => `(${signed(n, 50)}::DECIMAL(18, 0) * 0.001)::DECIMAL(18, 3)`,
  (n) => `(${signed(n, 64)} // 10 ** (${n} % 19) * 1000)::DECIMAL(38, 7)`,
  (n) => `DATE '2000-01-01' + ${signed(n, 16)}::INT`,
  (n) => `make_timestamp(${signed(n, 54)}::BIGINT)`,
  (n) => `make_timestamp(${signed(n, 40)}::BIGINT * 1000)::TIMESTAMPTZ`,
  (n) => `TIME '00:00:00' + to_microseconds((${n} % 86400000000)::BIGINT)`,
  (n) => `md5(${n}::VARCHAR)::UUID`,
  (n) => `'id' || ${n} % 10000000`,
  (n) => `repeat(${pick(n, "''", "'é😀'", "'a\"\\,'", "chr(10) || chr(1)", "'null'")}, (${n} % 23)::INT)`,
];
const OTHERS = [
  (n) => `unhex(left(md5(${n}::VARCHAR), (${n} % 9)::INT * 2))`,
  (n) => `make_timestamp_ns(${signed(n, 62)}::BIGINT)`,
  (n) => `DATE '2000-01-01' + ${signed(n, 26)}::INT`,
  (n) => `to_months((${n} % 50)::INT) + to_milliseconds((${n} % 100000)::INT)`,
];
const salted = (n, salt) => `hash(${n}, ${salt})`;
const orNull = (make) => (n) => `if(${salted(n, 0)} % 5 = 0, NULL, ${make(n)})`;
const flat = fc.constantFrom(...ORDERED, ...OTHERS);
const { nested } = fc.letrec((tie) => ({
  any: fc.oneof({ maxDepth: 2 }, flat, tie("nested")).map(orNull),
  nested: fc.tuple(fc.nat(3), tie("any"), tie("any")).map(([shape, a, b]) => (n) => {
    const [first, second] = [salted(n, 1), salted(n, 2)];
    const some = (items) => `[${items.join()}][1:(${n} % 3)::INT]`;
    if (shape === 0) return `{a: ${a(first)}, 'b"': ${b(second)}}`;
    if (shape === 1) return some([a(first), a(second)]);
    const keys = shape === 2 ? ["'k\"'", "''"] : ["['k\"']", "[]"];
    return `map(${some(keys)}, ${some([b(first), b(second)])})`;
  }),
}));
const scenario = fc.record({
  ordered: fc.shuffledSubarray(ORDERED, { minLength: 6 }),
  others: fc.array(fc.oneof(flat, nested), { minLength: 3, maxLength: 4 }),
  rows: fc.constantFrom(1, 50, 700, 3000),
  distinct: fc.constantFrom(1, 7, 200, 1e9),
  runLength: fc.constantFrom(1, 1, 45),
  hasNulls: fc.boolean(),
  strategy: fc.constantFrom(...STRATEGIES),
  sizes: fc.constantFrom({}, { split: 20000, output: 30000, partition: 100000 }),
});

test("random typed tables keep their types and values, and get true statistics", { timeout: 600_000 }, async () => {
  const folder = scratch({ "r.csv": `k,name\n${lines(40, (at) => `${at * 3},n${at}`)}` });
  const [left, right, output] = ["l.parquet", "r.csv", "out.parquet"].map((name) => joinPath(folder, name));
  const property = fc.asyncProperty(
    scenario,
    async ({ ordered, others, rows, distinct, runLength, hasNulls, ...options }) => {
      const makers = [...ordered.map((make) => (hasNulls ? orNull(make) : make)), ...others.map(orNull)];
      const columns = makers.map((make, at) => `${make(salted(`(i // ${runLength} % ${distinct})`, at))} AS c${at}`);
      await query(`COPY (SELECT i::VARCHAR AS k, ${columns.join()} FROM range(${rows}) t(i)) TO '${left}'`);
      await join(left, right, { on: "k", full: true, order: "key", output, threads: 2, ...options });

      const expected = `(FROM '${left}' FULL JOIN read_csv('${right}', all_varchar = true) USING (k) ORDER BY k)`;
      const types = await typesOf(`'${output}'`);
      expect(types).toEqual(await typesOf(expected));
      expect(await textsOf(`'${output}'`)).toEqual(await textsOf(expected));
      await expectTrueStatistics(output, types.slice(0, 1 + ordered.length));
    },
  );
  await fc.assert(property, { numRuns: Number(PARQUET_RUNS), seed: Number(PARQUET_SEED), endOnFailure: true });
});

test.skipIf(!hasData).for(hasData ? readdirSync(SAMPLES).filter((name) => name.endsWith(".parquet")) : ["each sample"])(
  "%s of parquet-testing passes through unchanged",
  async (name) => {
    const folder = scratch({ "one.csv": "added\nx\n" });
    const [source, output] = [joinPath(SAMPLES, name), joinPath(folder, "out.parquet")];
    await join(source, joinPath(folder, "one.csv"), { cross: true, order: "left", output });
    const [got, expected] = [`(SELECT * EXCLUDE (added) FROM '${output}')`, `'${source}'`];
    expect(await typesOf(got)).toEqual(await typesOf(expected));
    expect(await textsOf(got)).toEqual(await textsOf(expected));
  },
);

const FILES = { "l.csv": 'id,a\n1,""\n2,"x,""y"\n', "r.csv": "id,b\n1,007\n3,z\n" };
const readBack = ({ folder }, name = "o.parquet") => query(`FROM '${joinPath(folder, name)}'`);

test("CSV columns become strings, an empty field stays empty, and an absent side is null", async () => {
  const run = await command(FILES, "l.csv r.csv --on id --left -o o.parquet --unmatched-right u.parquet");
  expect(await readBack(run)).toEqual([
    ["1", "", "007"],
    ["2", 'x,"y', null],
  ]);
  expect(await readBack(run, "u.parquet")).toEqual([["3", "z"]]);
});

test("a result without rows is a file with its columns", async () => {
  const run = await command(FILES, "l.csv r.csv --left-on a --right-on b --type id=integer -o o.parquet");
  expect(await readBack(run)).toEqual([]);
  expect((await typesOf(`'${run.folder}/o.parquet'`)).join(" ")).toBe("id,BIGINT a,VARCHAR id_right,VARCHAR");
});

test("a repeated name gets a number that no other column has", async () => {
  const run = await command({ ...FILES, "l.csv": "id,a,a,a_2,a\n1,2,3,4,5\n" }, "l.csv r.csv --on id -o o.parquet");
  const names = await query(`SELECT name FROM parquet_schema('${run.folder}/o.parquet') OFFSET 1`);
  expect(names.flat()).toEqual(["id", "a", "a_3", "a_2", "a_4", "b"]);
});

test("a pipe and a folder get the same bytes as a file", async () => {
  const rows = `id,a\n${lines(3000, (at) => `${at},v${at % 7}`)}`;
  const folder = scratch({ "l.csv": rows });
  const start = `"${process.execPath}" "${CLI}" join l.csv l.csv --on id --output-format parquet`;
  const script = `${start} -o file && ${start} | cat > piped && ${start} -o parts/ && ${start} -o parts/ --overwrite`;
  expect((await execute(folder, ["sh", "-c", script])).code).toBe(0);
  const [file, ...others] = ["file", "piped", "parts/part-r-00000.parquet"].map((name) =>
    readFileSync(joinPath(folder, name)),
  );
  expect(others.map((bytes) => bytes.equals(file))).toEqual([true, true]);
  expect(await query(`SELECT count(*)::INT FROM '${folder}/parts/*.parquet'`)).toEqual([[3000]]);
});

test.for(STRATEGIES)("the bytes do not depend on the threads, with %s and many row groups", async (strategy) => {
  const folder = scratch({
    "l.csv": `id,a\n${lines(500, (at) => `${at},v${at % 7}`)}`,
    "r.csv": `id,b\n${lines(20, (at) => `${at * 40},w`)}`,
  });
  const [left, right, one, three] = ["l.csv", "r.csv", "1.parquet", "3.parquet"].map((name) => joinPath(folder, name));
  await join(left, right, { on: "id", full: true, strategy, sizes: TINY, threads: 1, output: one });
  await join(left, right, { on: "id", full: true, strategy, sizes: TINY, threads: 3, output: three });
  expect(readFileSync(one).equals(readFileSync(three))).toBe(true);
  expect(await query(`SELECT count(*)::INT, count(a)::INT, count(b)::INT FROM '${one}'`)).toEqual([[507, 500, 20]]);
});

test("rows that arrive through a pipe, a piece at a time, make one file", async () => {
  const folder = scratch({ "r.csv": "k,b\n1,w\n" });
  const rows = lines(3000, (at) => `${at},${at % 2}`);
  const output = joinPath(folder, "o.parquet");
  const options = { on: "k", left: true, select: "id,k", output, threads: 2, sizes: { ...TINY, piece: 2000 } };
  await join(Readable.from(`id,k\n${rows}`.match(/.{1,500}/gs)), joinPath(folder, "r.csv"), options);
  expect((await readBack({ folder })).map((row) => `${row}\n`).join("")).toBe(rows);
});

test("a column with few values gets a dictionary, and one with many does not", async () => {
  const rows = `id,a\n${lines(20000, (at) => `${(at * 7919) % 1000003},v${at % 7}`)}`;
  const run = await command({ "l.csv": rows }, "l.csv l.csv --on id --semi -o o.parquet");
  const chunks = await query(`SELECT encodings, compression FROM parquet_metadata('${run.folder}/o.parquet')`);
  expect(chunks).toEqual([
    ["PLAIN, RLE", "SNAPPY"],
    ["PLAIN, RLE, RLE_DICTIONARY", "SNAPPY"],
  ]);
  expect((await readBack(run)).map((row) => `${row}\n`).join("")).toBe(rows.slice("id,a\n".length));
});

test.for([
  ["INT", "INT", "INTEGER"],
  ["INT", "BIGINT", "BIGINT"],
  ["INT", "VARCHAR", "VARCHAR"],
])("a full join's key of %s and %s is %s", async ([leftType, rightType, expected]) => {
  const folder = scratch();
  const [left, right, output] = ["l", "r", "o"].map((name) => joinPath(folder, `${name}.parquet`));
  await query(`COPY (SELECT 1::${leftType} AS id) TO '${left}'; COPY (SELECT 2::${rightType} AS other) TO '${right}'`);
  await join(left, right, { leftOn: "id", rightOn: "other", full: true, order: "key", output });
  expect(await typesOf(`'${output}'`)).toEqual([["id", expected]]);
  expect(await textsOf(`'${output}'`)).toEqual([["1"], ["2"]]);
});

const TYPED = {
  "l.csv": `id,n,x,d,b,day,at,zoned
1,+007,.5,"12.50",Yes,2024-02-29,2026-01-31 23:59,2026-01-31T23:59:00.25+01:00
2,,,,,,,
3, -7.0 ,-inf,-1e2,FALSE,1969-12-31,2026-01-31,2026-01-31T00:00:00Z
4,NA,1e3,NA,t,NA,NA,NA
`,
  "r.csv": "id\n1\n2\n3\n4\n05\n",
};
const TYPES = "id=integer n=integer x=double d=decimal(6,2) b=boolean day=date at=timestamp zoned=timestamp";
const typed = (output) =>
  command(TYPED, `l.csv r.csv --on id --full --null NA ${TYPES.replace(/\S+/g, "--type $&")} -o ${output}`);

test("--type converts columns for Parquet, where an empty value and a --null text are null", async () => {
  const file = `'${(await typed("o.parquet")).folder}/o.parquet'`;
  await query("SET TimeZone = 'UTC'");
  expect((await typesOf(file)).map(([, type]) => type).join(" ")).toBe(
    "BIGINT BIGINT DOUBLE DECIMAL(6,2) BOOLEAN DATE TIMESTAMP TIMESTAMP WITH TIME ZONE",
  );
  expect((await textsOf(file)).map((row) => row.map(String).join())).toEqual([
    "1,7,0.5,12.50,true,2024-02-29,2026-01-31 23:59:00,2026-01-31 22:59:00.25+00",
    "2,null,null,null,null,null,null,null",
    "3,-7,-inf,-100.00,false,1969-12-31,2026-01-31 00:00:00,2026-01-31 00:00:00+00",
    "4,null,1000.0,null,true,null,null,null",
    "5,null,null,null,null,null,null,null",
  ]);
});

test("--type gives JSON Lines numbers, booleans and nulls, and leaves CSV as it is", async () => {
  const rows = (await typed("o.jsonl")).read("o.jsonl").trim().split("\n");
  expect(rows[0]).toContain('{"id":1,"n":7,"x":0.5,"d":12.50,"b":true,"day":"2024-02-29"');
  expect(rows.slice(1).map((row) => Object.values(JSON.parse(row)).slice(0, 6))).toEqual([
    [2, null, null, null, null, null],
    [3, -7, "-Infinity", -100, false, "1969-12-31"],
    [4, null, 1000, null, true, null],
    [5, null, null, null, null, null],
  ]);
  expect((await typed("o.csv")).read("o.csv")).toBe(`${TYPED["l.csv"].replaceAll('"', "")}05,,,,,,,\n`);
});

test.for([
  ["integer", "1", "1.5", "a whole number"],
  ["integer", "1", "9223372036854775808", "a whole number"],
  ["double", "1", "1e999", "a number"],
  ["decimal", "1", "0.0000000001", "a number with at most 29 digits before the point and 9 after"],
  ["decimal(3,1)", "1", "100", "a number with at most 2 digits"],
  ["boolean", "1", "2", "true or false"],
  ["date", "2026-01-01", "2026-02-29", "a date"],
  ["timestamp", "2026-01-01", "2026-01-01T00:00:00Z", "a time without a zone"],
  ["timestamp", "2026-01-01T00:00Z", "2026-01-01T00:00:00", "a time with a zone"],
])("--type %s after %s refuses %s at its line", async ([type, good, bad, wanted]) => {
  const files = { ...FILES, "r.csv": `id,b\n"1\n",${good}\n2,${bad}\n` };
  const { code, stderr, folder } = await command(files, `l.csv r.csv --on id --type b=${type} -o o.parquet`);
  expect(stderr).toContain(`r.csv:4: "${bad}" in the column "b" is not ${wanted}`);
  expect([code, existsSync(joinPath(folder, "o.parquet"))]).toEqual([1, false]);
});

test.for([
  ["--type a", "--type takes COLUMN=TYPE"],
  ["--type a=decimal(39,1)", "a type is integer"],
  ["--type c=date", 'the output has no column "c"'],
  ["--type b=date --type 3=date", 'names "b" twice'],
  ["--type c=date --indicator c", "which is the --indicator"],
])("%s is refused", async ([args, message]) => {
  const { code, stderr } = await command(FILES, `l.csv r.csv --on id ${args}`);
  expect(stderr).toContain(message);
  expect(code).toBe(2);
});

test("the library takes types as an object", async () => {
  const folder = scratch(FILES);
  const [left, right, output] = ["l.csv", "r.csv", "o.parquet"].map((name) => joinPath(folder, name));
  await join(left, right, { on: "id", type: { id: "double" }, output });
  expect(await readBack({ folder })).toEqual([[1, "", "007"]]);
});

// Titles at the top of a file, where no column names show which line is the header.
import { CsvInputFormat } from "mrjoin";
import { expect, test } from "vitest";
import { collector, joined } from "../join/support.ts";
import { read } from "./read.ts";

const TABLE = "1,x,10\n2,y,20\n4,z,30\n";
const NAMES = "Ann,x,10\nBob,y,20\nCy,z,30\n";
const LIST = "1\n2\n4\n";
const BARE = { leftNoHeader: true };
const HEADED = { leftHeader: true };

const join = (left, options) =>
  joined(left, "1,one\nAnn,two\n", { on: 1, rightNoHeader: true, left: true, ...options });

test.for([
  ["above numbered rows", "Sales report,,\n", TABLE, BARE],
  ["set apart from rows", "Sales report,,\n,,\n", NAMES, BARE],
  ["of two lines above rows", "Sales;;\nMay 2024;;\n", TABLE.replaceAll(",", ";"), BARE],
  ["narrower than the rows", "# Source: shop\n", NAMES, BARE],
  ["that would make every row a bad one", "Sales report\n", NAMES, { ...BARE, badRows: collector }],
  ["set apart from a list of numbers", "Sales report\n\n", LIST, BARE],
  ["set apart by an empty cell", 'Sales report\n""\n', LIST, BARE],
  ["of two lines above a header", "Sales,,\nMay 2024,,\n", `id,a,b\n${NAMES}`, HEADED],
  ["set apart from a list's header", "Sales report\n\n", `id\n${LIST}`, HEADED],
])("a title %s is refused, and --skip mends that", async ([, title, clean, { badRows, ...options }]) => {
  const run = (text, skip) => join(text, { ...options, badRows: badRows?.(), leftSkip: skip });
  await expect(run(title + clean)).rejects.toThrow(/l.csv:1: ".*" looks like a title.* `leftSkip: N`/);
  expect((await run(title + clean, title.split("\n").length - 1)).text).toBe((await run(clean)).text);
});

test.for([
  ["a sparse first row", `Dee,,\n${NAMES}`, BARE],
  ["a sparse first row, set apart", `7,,\n\n${TABLE}`, BARE],
  ["a code above numbers", `AB12,,\n${TABLE}`, BARE],
  ["a missing value above numbers", `NULL,,\n${TABLE}`, BARE],
  ["a word for no value above numbers", `Unknown,,\n${TABLE}`, BARE],
  ["one empty field above numbers", "Other,\n10115,Berlin\n20095,Hamburg\n", BARE],
  ["one empty field, set apart", "Ann,\n\nBob,x\nCy,y\n", BARE],
  ["a very long first cell", `${"ab1".repeat(100_000)} x\n${LIST}`, BARE],
  ["other sparse rows", `Dee,,\n\n${NAMES}Eve,,\n`, BARE],
  ["a blank line after every row", `Dee,,\n${NAMES}`.replaceAll("\n", "\n\n"), BARE],
  ["a blank line in a list of names", "Dee Dee\n\nAnn\nBob\n", BARE],
  ["a word above numbers", `unknown\n${LIST}`, BARE],
  ["a blank line below a list's header", `id\n\n${LIST}`, HEADED],
  ["a word below a list's header", `id\nunknown\n${LIST}`, HEADED],
  ["a title, under --skip 0", `Sales report,,\n${TABLE}`, { ...BARE, skip: 0 }],
])("a file with %s keeps every line", async ([, text, options]) => {
  expect((await join(text, options)).text.match(/.+/g)).toHaveLength(text.match(/.+/g).length);
});

test("a key named by a year shows the header below a title", async () => {
  const { text } = await joined("Sales report,\n\n2024,a\n1,x\n", "2024\n1\n", { on: "2024" });
  expect(text).toBe("2024,a\n1,x\n");
});

test.for([{ header: false }, { columns: ["a", "b", "c"] }])("a job with %j refuses a title too", async (options) => {
  await expect(read(`Sales report,,\n${TABLE}`, new CsvInputFormat(options))).rejects.toThrow(/not a row.*`skip`/);
});

test("a job's short first row is padded", async () => {
  const format = new CsvInputFormat({ columns: ["a", "b", "c"], padRows: true });
  expect((await read(`Dee\n${TABLE}`, format)).rows[0]).toEqual(["Dee", "", ""]);
});

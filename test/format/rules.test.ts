// The rules of docs/reading.md, as a job meets them.
import { CsvInputFormat, CsvRecord, TextInputFormat } from "mrjoin";
import { expect, test } from "vitest";
import { read, splitEvery } from "./read.ts";

const NAMED = { columns: ["a", "b"] };

test.for([
  ["semicolons", "a;b\n1,5;2\n", {}, [["1,5", "2"]]],
  ["tabs", "a\tb\n1\t2\n", {}, [["1", "2"]]],
  ["bars", "a|b\n1|2\n", {}, [["1", "2"]]],
  ["a sep= line", "sep=:\na:b\n1:2\n", {}, [["1", "2"]]],
  ["a named delimiter", "a b\n1 2\n", { delimiter: "space" }, [["1", "2"]]],
  ["a byte order mark", '\ufeff"a",b\n1,2', {}, [["1", "2"]]],
  [
    "mixed line ends",
    "a,b\r1,2\r\n3,4\n",
    {},
    [
      ["1", "2"],
      ["3", "4"],
    ],
  ],
  ["padding around quotes", 'a,b\n "1,x" , 2 \n', {}, [["1,x", " 2 "]]],
  ["stray quotes", 'a,b\n5" nail,"Big" box\n', {}, [['5" nail', '"Big" box']]],
  ["quotes turned off", 'a,b\n"1,2"\n', { quotes: false }, [['"1', '2"']]],
  ["blank lines", "\na,b\n\n , \n1,2\n,\n", {}, [["1", "2"]]],
  ["titles above named columns", "Report\n\na,b\n1,2\n", NAMED, [["1", "2"]]],
  ["skipped lines", "x,y,z\na,b\n1,2\n", { skip: 1 }, [["1", "2"]]],
  ["named columns without a header", "1,2\n", NAMED, [["1", "2"]]],
  ["padded rows", "a,b\n1\n", { padRows: true }, [["1", ""]]],
])("reads %s", async ([, text, options, rows]) => {
  expect(await read(text, new CsvInputFormat(options))).toEqual({ names: ["a", "b"], rows });
});

test.for([
  ["a,b\n", {}],
  ["", { header: false }],
  ["", NAMED],
])("%j is an empty table", async ([text, options]) => {
  expect((await read(text, new CsvInputFormat(options))).rows).toEqual([]);
});

test.for([
  ["a short row", 'a,b\n"x\ny",1\n2\n3\n', /in.csv:4: 1 field where the header has 2.*padRows/],
  ["a long row", "a,b\r\n1,2\r\n1,2,3\r\n", /in.csv:3: 3 fields where the header has 2/],
  ["an unclosed quote", 'a,b\n1,2\n3,"x\n4,5\n', /in.csv:3: a quote opens here and never closes/],
  ["text after a quoted delimiter", 'a,b\n"1,2" x,3\n', /in.csv:2: .*text follows its closing quote/],
  ["invalid UTF-8", Buffer.from("a,b\n1,2\né,3\né,4", "latin1"), /in.csv:3: .*try `mrjoin.encoding` windows-1252/],
  ["UTF-16 without a byte order mark", Buffer.from("a,b\n", "utf16le"), /in.csv:1: .*try `mrjoin.encoding` utf-16/],
  ["two delimiters that fit", "a,b;c\n1,2;3\n", /"," and ";" each fit.*`delimiter`/],
  ["a title above unnamed columns", "Report,\na,b\n1,2\n", /in.csv:1: "Report" looks like a title.*`skip`/],
  ["an empty file", "", /in.csv: is empty/],
])("refuses %s, wherever splits fall", async ([, text, message]) => {
  for (const size of [1, 5, 1000]) await expect(read(text, undefined, splitEvery(size))).rejects.toThrow(message);
});

test("a delimiter at the end of every line makes an unnamed column", async () => {
  expect(await read("\n1,2,\n", new CsvInputFormat(NAMED))).toEqual({ names: ["a", "b", ""], rows: [["1", "2", ""]] });
  await expect(read("1,2,3\n", new CsvInputFormat(NAMED))).rejects.toThrow("3 fields where the job expects 2");
});

test("a header with one name wrong is not taken for data", async () => {
  const format = new CsvInputFormat({ columns: ["id", "FirstName", "age"] });
  await expect(read("age,First Name,id\n1,2,3\n", format)).rejects.toThrow(
    /in.csv:1: .* header, but lacks "FirstName"/,
  );
  expect((await read("1,id,3\n", format)).rows).toEqual([["1", "id", "3"]]);
});

test("refuses a row of over 100,000 columns", async () => {
  await expect(read(`a,b\n${"x,".repeat(100_000)}x\n`)).rejects.toThrow(/in.csv:2: a row has over 100,000 columns/);
});

test("reads a record that is longer than the reader's window", async () => {
  const long = 'é\n"'.repeat(400_000);
  const { rows } = await read(`a,b\n"${long.replaceAll('"', '""')}",1\n2,3`, undefined, splitEvery("300K"));
  expect(rows).toEqual([
    [long, "1"],
    ["2", "3"],
  ]);
});

test("an input's own encoding wins over the job's", async () => {
  const format = new CsvInputFormat({ encoding: "windows-1252" });
  expect((await read(Buffer.from("a\n\x80", "latin1"), format, { "mrjoin.encoding": "latin1" })).rows).toEqual([["€"]]);
});

test("plain text yields every line, wherever splits fall", async () => {
  for (let size = 1; size < 12; size++) {
    const { rows } = await read('\ufeffa\r\n\r\n "é,\r\rb\n', new TextInputFormat(), splitEvery(size));
    expect(rows).toEqual(["a", "", ' "é,', "", "b"]);
  }
});

test("a record's fields are found by index or by name", () => {
  const record = CsvRecord.of({ " Country": "de", City: "Köln" });
  expect([record.get(1), record.get("country")]).toEqual(["Köln", "de"]);
  expect(() => record.get("Cty")).toThrow('no column "Cty"; the nearest is "City"');
  expect(() => record.get(2)).toThrow("there is no field 2");
});

// Headers, footers, comments, quotes and invisible characters, as a job and a join each meet them.
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { CsvInputFormat, FileInputFormat, FileOutputFormat, Job, join, TaskCounter, TextInputFormat } from "mrjoin";
import { expect, test } from "vitest";
import { collector, command, joined, rowsOf, TINY } from "../join/support.ts";
import { scratch } from "../support/files.ts";
import { quietly } from "../support/quietly.ts";
import { read, splitEvery } from "./read.ts";

const ROWS = [
  ["1", "pen"],
  ["2", "ink"],
];
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

/** The left file's header and rows, as a join on `id` reads them. */
async function readByJoin(left, options = {}, split = 1000) {
  const { quotes, ...others } = options;
  const sided = Object.entries({
    ...others,
    [quotes === false ? "noQuotes" : "quotes"]: quotes !== undefined || undefined,
  });
  const own = Object.fromEntries(sided.map(([name, value]) => [`left${name[0].toUpperCase()}${name.slice(1)}`, value]));
  const settings = { on: "id", anti: true, outputDelimiter: ",", order: "left", sizes: { ...TINY, split } };
  const { text, left: account } = await joined(left, "id\n", { ...settings, ...own });
  const [names, ...rows] = rowsOf(text);
  return { names, rows, skipped: account.skipped };
}

test.for([
  ["a copy of the header", "id,item\r\n1,pen\r\nid,item\n2,ink\nid,item", {}, 2],
  ["files with byte order marks, joined by cat", '\ufeff"id",item\n1,pen\n\x1a\ufeff"id",item\n\ufeff"2",ink\n', {}, 1],
  ["a copy of the header after a blank line", "id,item\n1,pen\n\nid,item\n2,ink\n", {}, 2],
  [
    "# lines with a quote and bad bytes",
    Buffer.from('# a,"b\n\n#é;;;\n# c,id\nid,item\n1,pen\n2,ink\n', "latin1"),
    {},
    4,
  ],
  ["hundreds of # lines", `${"##x=1\n".repeat(500)}id,item\n1,pen\n2,ink\n`, {}, 500],
  ["# lines that a spreadsheet saved", `,\n${'"# a, b",\n'.repeat(70)}id,item\n1,pen\n2,ink\n`, {}, 71],
  ["comments anywhere", Buffer.from('; x\nid,item\n;,"a\n1,pen\n;é\n2,ink\n;"', "latin1"), { comment: ";" }, 4],
  ["a footer", 'id,item\n1,pen\n2,ink\n\nTotal,2\n"Note\n', { skipFooter: 3 }, 3],
  ["a footer above a last blank line", "id,item\n1,pen\n2,ink\nTotal,2\n\n", { skipFooter: 1 }, 2],
  [
    "a footer, counted with a last blank line",
    "id,item\r\n1,pen\r\n2,ink\r\n(2 rows)\r\n\r\n\x1a",
    { skipFooter: 2 },
    2,
  ],
  ["rows that end with a delimiter", 'id;item\n1;"pen";\nid;item\n2;ink;', {}, 1],
  ["a header that ends with a delimiter", "id\titem\t\n1\tpen\nid\titem\t\n2\tink\n", {}, 1],
  ["Ctrl-Z after the last field", "id,item\n1,pen\n2,ink\x1a", {}, 0],
  ["NULs after the last quote", `id,item\n1,pen\n2,"ink"${"\0".repeat(40)}`, {}, 0],
  ["a delimiter of two characters", 'id::item\n"1" ::pen\n::\n2::"ink"', { delimiter: "::" }, 1],
  ["a delimiter with spaces", 'id | item\n"1" | "pen"\n2 | ink\n', { delimiter: " | " }, 0],
  ["a delimiter outside ASCII", "id§item\n1§pen§\n2§ink§\n", { delimiter: "§" }, 0],
  [
    "a delimiter of Latin-1",
    Buffer.from("idþitem\n1þpen\n2þink\n", "latin1"),
    { delimiter: "þ", encoding: "latin1" },
    0,
  ],
  ["a delimiter given by its code", "id\x01item\n1\x01pen\n2\x01ink\n", { delimiter: "\\x01" }, 0],
  ["UTF-16", utf16("id,item\r\n1,pen\r\n2,ink\r\n"), {}, 0],
  ["big-endian UTF-16, whatever is named", utf16("id,item\n1,pen\n2,ink").swap16(), { encoding: "latin1" }, 0],
])("reads %s, wherever splits fall", async ([, text, options, skipped]) => {
  const table = { names: ["id", "item"], rows: ROWS };
  for (const size of [1, 7, 1000]) {
    expect(await read(text, new CsvInputFormat(options), splitEvery(size))).toEqual(table);
    expect(await readByJoin(text, options, size)).toEqual({ ...table, skipped });
  }
});

test.for([
  ["a header that starts with #", "##x\n#n,id\n1,a\n", {}, "#n,id|1,a"],
  ["a column named #", "#,id\n1,id\n", {}, "#,id|1,id"],
  ["rows that start with #", "#tag,id\n#a,1\n#b,2\n", {}, "#tag,id|#a,1|#b,2"],
  ["a key's name in a row, under its name in capitals", "ID,country\nid,Indonesia\n", {}, "ID,country|id,Indonesia"],
  ["a key's name in capitals above the header", "ID,,\nn,id,m\n1,2,3\n", {}, "n,id,m|1,2,3"],
  ["a full line that is set apart", "Made by,Ann\n\nid,item\n1,pen\n", {}, "id,item|1,pen"],
  ["a full line with a date", "Saved,2024-05-01\nid,item\n1,pen\n", {}, "id,item|1,pen"],
  ["a wider title", "Made,by,Ann\nid,item\n1,pen\n", {}, "id,item|1,pen"],
  ["a # line between a title and the header", "Title\n# a,b,id\nid,item\n1,pen\n", {}, "id,item|1,pen"],
  ["lines that end with CR CR LF", "id,a\r\r\nid,b\r\r\nid,c\r\r\n", {}, "id,a|id,b|id,c"],
  ["a quoted row that is like the header", 'id\n"id"\n', {}, "id|id"],
  ["row names", '"id" "item"\n"a" 1 "pen"\n', { rowNames: true, delimiter: " " }, ",id,item|a,1,pen"],
  ["row names beside one column", "id\na;1\n", { rowNames: true }, ",id|a,1"],
  ["a backslash before a closing quote", 'id,a\n"C:\\",x\n"D:\\" drive,"y"\n', {}, 'id,a|C:\\,x|"D:\\" drive,y'],
  ["escapes that are turned off", 'id\n"a \\"b\\" c"\n', { escape: "none" }, 'id|"a \\"b\\" c"'],
  ["escapes outside quotes", "id,a\n1\\,2,\\N\n\\\\,x\\\ny\n", { escape: "backslash" }, "id,a|1,2,\\N|\\,x\ny"],
  ["ditto marks as text", 'id,a\n1,"\n2,"\n', { quotes: false }, 'id,a|1,"|2,"'],
  ["a tab-separated field of several lines", 'id\ta\n1\t"x\ny"\n', {}, "id,a|1,x\ny"],
  ["the RFC's reading of such quotes", 'id\ta\n1\t"x\n2\ty"\n', { quotes: true }, "id,a|1,x\n2\ty"],
])("a join reads %s", async ([, text, options, expected]) => {
  for (const size of [1, 1000]) {
    const { names, rows } = await readByJoin(text, options, size);
    expect([names, ...rows].join("|")).toBe(expected);
  }
});

test.for([
  ["a second table", "id,item\n1,pen\n,\n\n ID ,price\n2,5\n", /:5: .*header at line 1.*second table/],
  ["a second table far down", `id,item\n${"1,pen\n".repeat(70)}\n"a","b","id"\n`, /:73: .*second table/],
  ["a footer", "id,item\n1,pen\n\nEnd\nof,the,list\n\n", /:4: 1 field .*footer.*skip.?footer:? 3/i],
  ["a short row that is no footer", "id,item\nEnd\n1,pen\n", /:2: 1 field where the header has 2; f/],
  ["a comment among the rows", "id,item\n1,pen\n# x\n2,ink\n", /:3: .*is a comment, use .*comment/],
  ["a row without the delimiter that ends the others", `id,a\n${"1,x,\n".repeat(70)}2,y\n3,z,\n`, /:72: .*end with a/],
  ["row names", "id,item\na,1,pen\nb,2,ink\n", /:1: .*row.?names/i],
  ["row names beside one column", '"id"\n"a"\t1\n"b"\t2\n', /:1: .*row.?names/i],
  ["bad UTF-16 below a real U+FFFD", utf16("id,a\n1,\ufffd\n2,x\ud800y\n"), /:3: these bytes/],
  ["inch marks that start in the header", 'id\t"a\n1\t5"\n2\tx\n', /:1: .*full row/],
  ["ditto marks", 'id,a,b\n0,x,y\n1,",y\n2,x,y\n\n3,",y\n', /:3: .*full row.*quotes.*quotes/],
  ["inch marks between tabs", 'id\ta\n1\t"x\r\n2\t5"\r\n', /:2: .*full row/],
  ["an escaped quote", 'id,a\n1,"x\\"y"\n', /:2: .*escape.*backslash/],
  ["an escaped quote that ends a field", 'id,a\n1,"5\\""\n2,"x"\n', /:2: .*escape.*backslash/],
  ["an escaped quote that ends the file", 'id,a\n1,"5\\""\n', /:2: .*escape.*backslash/],
  ["an escaped quote before a delimiter", 'id,a\n1,"5\\", x"\n', /:2: .*escape.*backslash/],
  ["an escaped quote in a field of two lines", 'id,a\n1,"x\\"y\nz,w"\n', /:2: .*escape.*backslash/],
])("refuses %s, wherever splits fall", async ([, text, message]) => {
  for (const size of [1, 7, 1000]) {
    await expect(read(text, undefined, splitEvery(size))).rejects.toThrow(message);
    await expect(readByJoin(text, {}, size)).rejects.toThrow(message);
  }
});

test.for([",id\n0,id\n", ",ID\n0,id\n", ",ID\na,id\n", "ID,a,\nid,b,c\n", "id,7,\nn,id,m\n1,2,3\n"])(
  "either line of %j could be the header",
  async (text) => {
    await expect(readByJoin(text)).rejects.toThrow(/l.csv:2: the header could be line 1, .* or line 2, .*skip/i);
    for (const skip of [0, 1])
      expect((await readByJoin(text, { skip })).names).toEqual(text.split("\n")[skip].split(","));
  },
);

test("a row is not taken for the header below a # line that names columns by year", async () => {
  const text = "#id,2024\n1,5\n2,6\n";
  await expect(read(text)).rejects.toThrow(/the header could be line 1, .* or line 2, /);
  expect((await read(text, new CsvInputFormat({ skip: 0 }))).names).toEqual(["#id", "2024"]);
});

test("a row that holds a key's name does not replace a header that lacks it", async () => {
  await expect(readByJoin("code,country\nde,Germany\nid,Indonesia\n")).rejects.toThrow('has no column "id"');
});

test("without known names, a # line is the header only if it clearly is", async () => {
  expect((await read("##x\n#CHROM\tPOS\n1\t100\n")).names).toEqual(["#CHROM", "POS"]);
  expect((await read("# made by a tool, today\nid,item\n1,pen\n")).names).toEqual(["id", "item"]);
  await expect(read("# x,y\n1,2\n")).rejects.toThrow("the header could be line 1");
});

test("Ctrl-Z at the end of plain text is not data", async () => {
  expect((await read("a\n\x1a", new TextInputFormat())).rows).toEqual(["a"]);
});

test("rows come back from any dialect, wherever splits fall", async () => {
  const field = fc.string({
    unit: fc.constantFrom("a", "é", " ", ":", ",", '"', "\\", "#", "\n", "\r\n", "x".repeat(31)),
  });
  const noise = fc.constantFrom("", "", "blank", "copy", "comment");
  const dialects = fc.record({
    delimiter: fc.constantFrom(",", "::", "é", ", "),
    escape: fc.constantFrom("backslash", undefined),
    comment: fc.constantFrom("#", undefined),
    skipFooter: fc.constantFrom(0, 2),
    quotes: fc.constant(true),
  });
  const ends = fc.record({
    lineEnd: fc.constantFrom("\n", "\r\n"),
    isTrailing: fc.boolean(),
    mark: fc.constantFrom("", "\x1a", "\0\0"),
  });
  const lines = fc.array(fc.tuple(field, field, noise), { minLength: 1 });
  const property = fc.property(
    lines,
    dialects,
    ends,
    fc.integer({ min: 1, max: 90 }),
    async (rows, dialect, end, size) => {
      const { delimiter, comment, skipFooter } = dialect;
      const quoted = (text) => `"${dialect.escape ? text.replace(/["\\]/g, "\\$&") : text.replaceAll('"', '""')}"`;
      const write = (text) => (/^[ax]+$/.test(text) ? text : quoted(text));
      const header = `id${delimiter}item`;
      const extra = { "": [], blank: [delimiter], copy: [header], comment: comment ? ['#,"a\\'] : [] };
      const body = rows.flatMap(([a, b, kind]) => [
        write(a) + delimiter + write(b) + (end.isTrailing ? delimiter : ""),
        ...extra[kind],
      ]);
      const all = [header, ...body, ...["", '"End'].slice(0, skipFooter)];
      const text = all.join(end.lineEnd) + end.mark;
      const table = { names: ["id", "item"], rows: rows.map(([a, b]) => [a, b]) };
      expect(await read(text, new CsvInputFormat(dialect), splitEvery(size))).toEqual(table);
      expect(await readByJoin(text, dialect, size)).toEqual({ ...table, skipped: all.length - 1 - rows.length });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a job reads an empty file among others, and counts the lines that it skips", async () => {
  const folder = scratch({ "in/0": "", "in/1": "# x\nid\n1\nid\nEnd\n" });
  const job = new Job().setInputFormatClass(new CsvInputFormat({ skipFooter: 1 })).setNumReduceTasks(0);
  FileInputFormat.addInputPath(job, `${folder}/in`);
  FileOutputFormat.setOutputPath(job, `${folder}/out`);
  await quietly(() => job.waitForCompletion());
  const count = (counter) => job.getCounters().findCounter(counter).getValue();
  expect([TaskCounter.MAP_INPUT_RECORDS, TaskCounter.SKIPPED_LINES].map(count)).toEqual([1, 3]);
});

test("each file of a side is read by its own rules", async () => {
  const files = {
    "in/0": "",
    "in/1": "id,item\n1,a\n",
    "in/2": "id,item\n2,b,\n",
    "in/3.gz": gzipSync(utf16("id,item\n3,c\n")),
    "in/4": "id,item,\n",
    "in/5": "\n",
    "in/6": "id,item\n4,d\x1a",
  };
  const { stdout, stderr } = await command(files, "in - --on id --anti", { input: utf16("id\n4\n") });
  expect(stdout).toBe("id,item\n1,a\n2,b\n3,c\n");
  expect(stderr).toContain("5 rows = 1 matched + 3 unmatched + 1 skipped");
});

test("a byte order mark is found in a stream of single bytes", async () => {
  const bytes = (text) => ReadableStream.from([...utf16(text)].map((byte) => Uint8Array.of(byte)));
  const output = collector();
  await join(bytes("id,a\n1,é\n"), bytes("id\n1\n"), { on: "id", output });
  expect(output.text).toBe("id,a\n1,é\n");
});

test.for(["a,c", "c,a", "a"])("a blank row of the columns %s reads back", async (select) => {
  const { text } = await joined("k,a\n1,\n2, \n2,x\n", "k,c\n1,\n2,\n", { on: "k", select });
  expect((await read(text)).rows).toEqual(rowsOf(text).slice(1));
  expect(rowsOf(text)[1].join("")).toBe("");
  expect(text.split("\n")[1]).toMatch(/^"",?$/);
});

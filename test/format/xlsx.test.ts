// A workbook's sheet is read as a table of texts. workbooks/make.py wrote the files in that folder.
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { CsvInputFormat } from "mrjoin";
import { describe, expect, test } from "vitest";
import { kindOfFormat, numberText } from "../../src/format/xlsx/cell-values.ts";
import { sheetText } from "../../src/format/xlsx/sheet-text.ts";
import { listMembers } from "../../src/format/zip/archive.ts";
import { command, joined, lines, rowsOf, TINY } from "../join/support.ts";
import { execute, MEASURED, peakMegabytes } from "../support/command.ts";
import { scratch } from "../support/files.ts";
import { zip } from "../support/zip.ts";
import { read } from "./read.ts";

const fixture = (name) => readFileSync(new URL(`workbooks/${name}.xlsx`, import.meta.url));
const REPORT = fixture("report");
const RIGHT = "id;b\n2;z\n";
const run = (book, args, options) => command({ l: book, r: RIGHT }, args, options);

const links = (targets) =>
  `<Relationships>${Object.entries(targets)
    .map(([type, target]) => `<Relationship Id="${type}" Type="urn:/${type}" Target="${target}"/>`)
    .join("")}</Relationships>`;

/** The smallest workbook with these rows. `parts` adds to its parts, or replaces them. */
function workbook(rows, parts) {
  return zip({
    "[Content_Types].xml": "<Types/>",
    "_rels/.rels": links({ officeDocument: "xl/book.xml" }),
    "xl/_rels/book.xml.rels": links({ worksheet: "/XL/sheet.xml", sharedStrings: "../strings.xml" }),
    "xl/book.xml": '<workbook><sheets><sheet name="S" rel:id="worksheet"/></sheets></workbook>',
    "xl/sheet.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
    ...parts,
  });
}
const row = (...texts) => `<row>${texts.map((text) => `<c t="str"><v>${text}</v></c>`).join("")}</row>`;
const ID = row("id");
const sheet = (xml) => workbook("", { "xl/sheet.xml": xml });
const bytesAsFile = (bytes) => ({ name: "l", size: bytes.length, bytes });

const VALUES = {
  integer: "1234567890123456",
  fraction: "19.99",
  percent: "0.075",
  zeros: "007",
  text: ' a, "b" & <c>\né😀 ',
  boolean: "false",
  date: "2024-02-29",
  midnight: "2024-03-01T00:00:00",
  "hidden time": "2024-03-01T23:59:59.25",
  time: "08:30:00",
  duration: "36:10:00",
  empty: "",
  rich: "in bold",
  formula: "42",
  error: "#DIV/0!",
};

test.for([
  ["openpyxl"],
  ["openpyxl-1904"],
  ["openpyxl-iso-dates"],
  ["xlsxwriter"],
  ["xlsxwriter-inline-1904"],
  // LibreOffice saves 15 digits.
  ["libreoffice", { integer: "1234567890123460" }],
])("the cells of %s have their text forms", async ([name, own]) => {
  const { names, rows } = await read(fixture(name));
  expect(names).toEqual(["id", "value"]);
  expect(rows).toEqual(Object.entries({ ...VALUES, ...own }));
});

test.for([
  ["19.989999999999998", "General", "19.99"],
  ["12345678901234567890123", "0", "12345678901234567890123"],
  ["7.0", "0.00 USD", "7"],
  ["1E+20", "0.00E+00", "100000000000000000000"],
  ["1e999", "General", "1e999"],
  ["5", '[Red][$€-de-DE] 0\\d_m"h"', "5"],
  ["1", "yyyy", "1900-01-01"],
  ["59", "d/m", "1900-02-28"],
  ["60", "d/m", "1900-02-29"],
  ["61", "MMM", "1900-03-01"],
  ["-1.25", "d/m", "1899-12-28T18:00:00"],
  ["2958465", "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "9999-12-31"],
  ["2958466", "d/m", "2958466"],
  ["45351.999999999993", "d/m;@", "2024-03-01"],
  ["45351.5", "hh:mm", "2024-02-29T12:00:00"],
  ["1.1574074074074074E-8", "mm:ss.000", "00:00:00.001"],
  ["-1.5", "[mm]:ss", "-36:00:00"],
])("%s in the format %s is %s", ([stored, format, text]) => {
  expect(numberText(stored, kindOfFormat(format), false)).toBe(text);
});

test("prefixes, entities, escapes, phonetic guides and cells without references are understood", async () => {
  const strings = `<x:sst><x:si/><x:si>
    <x:r><x:t>&#x1F600;&#233;&amp;lt;</x:t></x:r> <x:r><x:t><![CDATA[&amp;]]>_x000D__x005F_x0041_\r\n</x:t></x:r>
    <x:rPh><x:t>guide</x:t></x:rPh></x:si></x:sst>`;
  const cells =
    '<x:c t="s"><x:v>0</x:v></x:c><x:c r="C2" t="s"><x:v>1</x:v></x:c><x:c t="str"><x:f>""</x:f><x:v/></x:c>';
  const book = workbook(`${row("a", "b", "c", "d")}<x:row>${cells}</x:row>`, { "strings.xml": strings });
  expect((await read(book)).rows).toEqual([["", "", "😀é&lt;&amp;\r_x0041_\n", ""]]);
});

test("what looks like a cell in a comment is none, wherever the XML is divided", async () => {
  const cell = (reference, value) => `<c r="${reference}"><v>${value}</v></c>`;
  const xml = `<worksheet><sheetData><row>${cell("A1", 1)}<!-- ${cell("B1", 2)} -->${cell("C1", 3)}</row></sheetData>`;
  // The pieces are 4 KB long.
  for (let padding = 4096 - xml.length; padding <= 4096; padding++) {
    const members = await listMembers(bytesAsFile(sheet(`${" ".repeat(padding)}${xml}</worksheet>`)), 2 ** 20);
    const limits = { chunkBytes: 2 ** 16, windowBytes: 0, tempDir: tmpdir(), recordLimit: { bytes: 99 } };
    const { csv } = await sheetText({ name: "l" }, members, limits);
    expect(await Array.fromAsync(csv)).toEqual(["1,,3\n"]);
  }
});

describe("a report with a hidden sheet, a title, empty rows and a footer", () => {
  const SALES = 'id,shop,note\n1,North,"two\nlines"\n2,South,\n2,,again\n';

  test.for(["--on id", "--on 1 --header --left-skip 3", "--on id -d ; --no-quotes --encoding latin1"])(
    "gives its table with %s",
    async (args) => {
      const { stdout } = await command({ l: REPORT, r: "id\n" }, `l r --anti --left-skip-footer 1 ${args}`);
      expect(stdout).toBe(SALES);
    },
  );

  test.for([
    ["--sheet r&d", "id,cost,b\n2,9.5,z\n"],
    ["--sheet 2", "id,cost,b\n2,9.5,z\n"],
    ["--sheet Sales --left-sheet Lookup --left", "id,b\n3,\n"],
  ])("has other sheets: %s", async ([args, expected]) => {
    expect((await run("", `- r --on id ${args}`, { input: REPORT })).stdout).toBe(expected);
  });

  test("has other sheets for a job", async () => {
    expect((await read(REPORT, new CsvInputFormat({ sheet: "R&D" }))).rows).toEqual([["2", "9.5"]]);
  });

  test("lists its sheets if another is asked for", async () => {
    const { code, stderr } = await run(REPORT, "l r --on id --sheet Chart");
    expect(stderr).toContain('l has no sheet "Chart"; its sheets are "Lookup" (hidden), "Sales", "R&D"');
    expect(code).toBe(2);
  });

  test("names its other sheets if a key is missing", async () => {
    const { stderr } = await run(REPORT, "l r --left-on cost --right-on id");
    expect(stderr).toContain('if the table is on another sheet ("R&D"), use --left-sheet NAME');
  });

  test("has its rows named as Excel numbers them", async () => {
    const { stderr } = await run(REPORT, "l r --on id --validate 1:1");
    expect(stderr).toContain('l[Sales]:8: the key "2" is also at l[Sales]:6');
  });
});

test("workbooks and CSV files share a folder or an archive, and keep their own quoting", async () => {
  const files = {
    "1.csv": 'id,a\n2,"x\n',
    "2.xlsx": workbook(row("id", "a") + row(2, 'y,"')),
    "3.csv": 'id,a\n2,"z\n',
  };
  const { stdout } = await run(zip(files), "l r --on id --no-quotes --order left");
  expect(rowsOf(stdout).map(([, a]) => a)).toEqual(["a", '"x', 'y,"', '"z']);
});

test("a long sheet gives the rows of its CSV, with tiny splits", async () => {
  const cells = (at) => [at, `${"é".repeat(at % 97)}\n${at}`];
  const book = workbook(row("id", "a") + lines(3000, (at) => row(...cells(at))));
  const { text } = await joined(book, "id\n", { on: "id", anti: true, order: "left", sizes: TINY });
  expect(rowsOf(text).slice(1)).toEqual(Array.from({ length: 3000 }, (_, at) => cells(at).map(String)));
});

test("a formula without a value is an error, unless its row is skipped", async () => {
  const { stderr } = await run(fixture("uncalculated"), "l r --on id");
  expect(stderr).toContain("l[Sheet]:15: the formula in B15 has no saved value");
  expect((await run(fixture("uncalculated"), "l r --on id --left-skip-footer 2")).code).toBe(0);
});

const mainPart = (path, parts) => workbook(ID, { "_rels/.rels": links({ officeDocument: path }), ...parts });

test.for([
  ["no cells", workbook(""), "l[S]: is empty"],
  [
    "a missing string",
    workbook(`${ID}<row><c r="AB2" t="s"><v>0</v></c></row>`),
    "l[S]:2: this workbook is damaged (the text of AB2",
  ],
  ["rows out of order", workbook(`${ID}<row r="1"/>`), 'the next row is numbered "1"'],
  ["one cell twice", workbook('<row><c><v>1</v></c><c r="A1"><v>2</v></c></row>'), "A1 has two values"],
  ["a cell outside the sheet", workbook('<row><c r="XFE1"/></row>'), "a cell lies outside the sheet"],
  ["XML that is cut short", sheet(`<worksheet><sheetData>${ID}`), "this workbook is damaged"],
  ["XML that is not UTF-8", sheet(Buffer.from("<a>é</a>", "latin1")), "it is not UTF-8"],
  ["deep XML", sheet("<a>".repeat(999)), "nest too deeply"],
  ["a missing part", mainPart("gone.xml"), '"gone.xml" is missing'],
  [
    "missing styles",
    workbook(ID, { "xl/_rels/book.xml.rels": links({ worksheet: "sheet.xml", styles: "styles.xml" }) }),
    '"xl/styles.xml" is missing',
  ],
  ["binary parts", mainPart("xl/workbook.bin"), "an .xlsb workbook, which cannot be read; convert it with: soffice"],
  [
    "a text instead of sheets",
    mainPart("word.xml", { "word.xml": "<document/>" }),
    "an Office document without sheets",
  ],
])("a workbook with %s is refused", async ([, book, message]) => {
  const { code, stderr } = await run(book, "l r --on id");
  expect(stderr).toContain(message);
  expect(code).toBe(1);
});

const sharing = (count, length) => ({
  "strings.xml": `<sst>${`<si><t>${"x".repeat(length)}</t></si>`.repeat(count)}</sst>`,
});
const FAR_CELL = '<row><c r="XFD1"><v>1</v></c></row>';

test.runIf(process.platform === "linux").for([
  ["one endless text", () => workbook(row("x".repeat(2 ** 26))), "a text is longer than a cell can hold"],
  ["too many texts", () => workbook(ID, sharing(4000, 30_000)), "does not fit in the memory; raise --memory"],
  [
    "one text in every cell",
    () => workbook(`<row>${'<c t="s"><v>0</v></c>'.repeat(9000)}</row>`, sharing(1, 30_000)),
    "l[S]:1: a record is longer",
  ],
  ["a cell far from its table", () => workbook(FAR_CELL + ID.repeat(300_000)), "this sheet is over 4 GB"],
])("a workbook with %s is refused within the memory", async ([, make, message]) => {
  const folder = scratch({ l: make(), r: RIGHT });
  const { stderr } = await execute(folder, [...MEASURED, "join", "l", "r", "--on", "id", "--memory", "128M"]);
  expect(stderr).toContain(message);
  expect(peakMegabytes(stderr)).toBeLessThan(128);
});

test.for([
  ["empty", ""],
  ["damaged at its start", Buffer.concat([Buffer.from("?"), REPORT.subarray(1)])],
])("a folder's workbook that is %s is refused", async ([, book]) => {
  const { code, stderr } = await command({ "in/a.xlsx": workbook(ID), "in/b.xlsx": book, r: RIGHT }, "in r --on id");
  expect(stderr).toContain("b.xlsx: not a whole workbook");
  expect(code).toBe(1);
});

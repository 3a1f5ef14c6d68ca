import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { CsvInputFormat } from "mrjoin";
import { describe, expect, test } from "vitest";
import { DATA, hasData } from "../support/files.ts";
import { read, splitEvery } from "./read.ts";

const LINE_ENDS = ["\r\n", "\n", "\r"];

/** csv-parse, set to our rules. Only a line with nothing but delimiters, spaces and NULs, unquoted, is blank. */
function oracle(text, delimiter) {
  const options = { delimiter, record_delimiter: LINE_ENDS, relax_quotes: true, relax_column_count: true, raw: true };
  const isBlank = (raw) => !raw.replaceAll(delimiter, "").replaceAll("\0", "").trim();
  return parse(text.replace(/\0+$/, ""), options).flatMap(({ record, raw }) => (isBlank(raw) ? [] : [record]));
}

function tables(delimiter) {
  const text = (...units) =>
    fc.string({ unit: fc.constantFrom("a", " ", "é", "😀", "\\", "\0", "x".repeat(29), ...units) });
  const quoted = text('""', delimiter, ...LINE_ENDS).map((inside) => `"${inside}"`);
  const field = fc.oneof(
    text(),
    quoted,
    text('"').map((rest) => `a${rest}`),
  );
  const row = (width) =>
    fc.array(field, { minLength: width, maxLength: width }).map((fields) => fields.join(delimiter));
  const line = (width) =>
    fc.tuple(fc.oneof({ weight: 9, arbitrary: row(width) }, fc.constant("")), fc.constantFrom(...LINE_ENDS));
  return fc
    .integer({ min: 1, max: 5 })
    .chain((width) => fc.tuple(fc.array(line(width)), row(width)))
    .map((parts) => parts.flat(2).join(""));
}

test.for([",", ";", "\t"])(
  "agrees with csv-parse on random tables with %j, wherever splits fall",
  async (delimiter) => {
    const format = new CsvInputFormat({ delimiter, header: false, quotes: true });
    const property = fc.property(tables(delimiter), fc.integer({ min: 1, max: 40 }), async (text, splits) => {
      const { rows } = await read(text, format, splitEvery(Math.ceil((text.length + 1) / splits)));
      expect(rows).toEqual(oracle(text, delimiter));
    });
    await fc.assert(property, { seed: delimiter.charCodeAt(0), numRuns: 120 });
  },
);

test("every split size gives the same rows, although quoted text looks like rows", async () => {
  const text = '1,"a\r\n2,b\r\n"\r\n"""\n3,""c",x"y\r4,""\n';
  const format = new CsvInputFormat({ delimiter: ",", header: false });
  for (let size = 1; size <= text.length; size++)
    expect((await read(text, format, splitEvery(size))).rows).toEqual(oracle(text, ","));
});

describe.skipIf(!hasData)("public suites", () => {
  const text = (...path) => readFileSync(join(DATA, "csv-suites", ...path), "utf8");
  const list = (folder) => readdirSync(join(DATA, "csv-suites", folder));
  async function objects(csv) {
    const { names, rows } = await read(csv, undefined, splitEvery(16));
    return rows.map((row) => Object.fromEntries(row.map((field, column) => [names[column], field])));
  }

  test("csv-spectrum", async () => {
    // That case's JSON does not match its own CSV.
    const names = list("csv-spectrum/csvs").filter((name) => name !== "location_coordinates.csv");
    expect(names).toHaveLength(11);
    for (const name of names) {
      expect(await objects(text("csv-spectrum/csvs", name)), name).toEqual(
        JSON.parse(text("csv-spectrum/json", name.replace(".csv", ".json"))),
      );
    }
  });

  test.for(["001", "002", "003", "005", "006", "007", "008", "009", "010"])("W3C test %s", async (number) => {
    const expected = JSON.parse(text("w3c-csvw", `test${number}.json`)).tables[0].row.map((row) => row.describes[0]);
    const filled = (row) => Object.fromEntries(Object.entries(row).filter(([, field]) => field));
    expect((await objects(text("w3c-csvw", `test${number}.csv`))).map(filled)).toEqual(expected);
  });

  test("every W3C file reads as csv-parse reads it, or is refused as ragged", async () => {
    const names = list("w3c-csvw").filter((name) => /\.[ct]sv$/.test(name));
    expect(names.length).toBeGreaterThan(20);
    for (const name of names) {
      const expected = oracle(text("w3c-csvw", name), name.endsWith(".tsv") ? "\t" : ",");
      const reading = read(text("w3c-csvw", name), new CsvInputFormat({ header: false }));
      if (expected.every((row) => row.length === expected[0].length))
        expect((await reading).rows, name).toEqual(expected);
      else await expect(reading, name).rejects.toThrow(/where the first row has|looks like a title/);
    }
  });
});

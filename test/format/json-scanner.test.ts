// The JSON scanner against JSON.parse, on valid rows in any spelling and on damaged ones.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DataError } from "../../src/errors/errors.ts";
import { INPUT_FORMATS, openReader } from "../../src/format/formats.ts";
import { FieldSurvey } from "../../src/format/json/field-survey.ts";
import { withColumns } from "../../src/format/json/json-layout.ts";
import { ReadBuffers } from "../../src/format/read-buffers.ts";
import { JOB_REMEDIES } from "../../src/format/text/text-layout.ts";
import { openFile } from "../../src/fs/file-ref.ts";
import { Kernel } from "../../src/kernel/kernel.ts";
import { TAG_JSON, TAG_NULL, TAG_STRING } from "../../src/kernel/layout.ts";
import { check } from "../faults/seeded.ts";
import { damaged, documentOf, rowText } from "./json-texts.ts";

const buffers = new ReadBuffers(new Kernel(), { bytes: 2 ** 24, option: "--max-record" });

/** Each row as its fields' tags and texts, or as "bad". The file is read in splits, as tasks read it. */
async function scan(bytes, splitBytes) {
  const ref = { name: "in", size: bytes.length, bytes };
  const options = { encoding: "utf8", remedies: JOB_REMEDIES };
  const bare = await INPUT_FORMATS.jsonl.inspect(await openFile(ref), buffers, options);
  const survey = new FieldSurvey({ paths: [], findsKinds: false, keepsBadRows: true }, buffers);
  await survey.read(await openReader({ ref, layout: bare }, buffers));
  const file = { ref, layout: { ...bare, ...withColumns(survey) } };
  const splits = INPUT_FORMATS.jsonl.splitsOf(file, splitBytes);
  const reader = await openReader(file, buffers);
  const rows = [];
  for (let split = 0, start = bare.start; split < splits.count; split++) {
    const end = await reader.findRowStart({ start, end: splits.at(split).end });
    reader.seek(start, end);
    while (await reader.next(true)) {
      if (reader.isBadRow) rows.push("bad");
      const batch = reader.copyBatch();
      for (let row = 0; row < batch.rows; row++)
        rows.push(survey.fields.map((_, column) => [batch.tagOf(row, column), batch.field(row, column)]));
    }
    start = end;
  }
  return { names: survey.fields, rows };
}

/** Numbers are compared as they are spelt. */
const parse = (text) =>
  JSON.parse(text, (_name, value, { source }) => (typeof value === "number" ? [Symbol.for(source)] : value));

/** The names of a valid object's own members, in their order and with any repeats. */
function namesIn(line) {
  const tokens = line.match(/"(?:[^"\\]|\\.)*"|[{}[\]:]/gs);
  let depth = 0;
  return tokens.flatMap((token, at) => {
    depth += Number("{[".includes(token)) - Number("}]".includes(token));
    return depth === 1 && tokens[at + 1] === ":" ? JSON.parse(token) : [];
  });
}

function isGoodRow(line) {
  try {
    JSON.parse(line);
  } catch {
    return false;
  }
  if (!/^\s*\{/.test(line)) return false;
  const names = namesIn(line);
  return new Set(names).size === names.length && names.every((name) => name.isWellFormed());
}

function expectRows({ names, rows }, lines) {
  expect(rows.map((row) => row !== "bad")).toEqual(lines.map(isGoodRow));
  const good = lines.filter(isGoodRow);
  expect(names).toEqual([...new Set(good.flatMap(namesIn))]);
  for (const [at, row] of rows.filter((read) => read !== "bad").entries()) {
    const values = new Map(Object.entries(parse(good[at])));
    for (const [column, [tag, text]] of row.entries()) {
      const value = values.get(names[column]) ?? null;
      if (value === null) expect([tag, text]).toEqual([TAG_NULL, ""]);
      else if (typeof value === "string" && value.isWellFormed()) expect([tag, text]).toEqual([TAG_STRING, value]);
      else {
        expect([tag, parse(text)]).toEqual([TAG_JSON, value]);
        expect(text.replace(/"(?:[^"\\]|\\.)*"/gs, "")).not.toMatch(/\s/);
      }
    }
  }
}

const splitBytes = fc.constantFrom(1, 7, 60, 100000);
const isBlank = (line) => /^[ \t\r]*$/.test(line);

test("lines in any spelling read as JSON.parse reads them", () =>
  check(
    300,
    fc.asyncProperty(fc.array(rowText(" \t\r")), splitBytes, fc.boolean(), async (lines, split, hasMark) => {
      const text = `${hasMark ? "\ufeff" : ""}${lines.join(hasMark ? "\r\n\r\n" : "\n")}`;
      expectRows(await scan(Buffer.from(text), split), lines);
    }),
  ));

test("so do the objects of an array, and objects that span lines", () =>
  check(
    200,
    fc.asyncProperty(fc.array(rowText(" \t\r\n")), splitBytes, fc.boolean(), async (rows, split, isArray) => {
      const all = isArray ? rows : ["{\n}", ...rows];
      expectRows(await scan(Buffer.from(isArray ? documentOf(all) : all.join("\n")), split), all);
    }),
  ));

test("a damaged line is a bad row exactly if JSON.parse refuses it", () =>
  check(
    600,
    fc.asyncProperty(fc.array(damaged(rowText(" \t\r")), { maxLength: 20 }), splitBytes, async (texts, split) => {
      // The first line gives the file its form, and lets later ones take the scanner's fast path.
      const text = ['{"a":0,"b":0,"id":0}', ...texts].join("\n");
      const lines = text.split("\n").filter((line) => !isBlank(line));
      expectRows(await scan(Buffer.from(text), split), lines);
    }),
  ));

test("a damaged array is read in full only if JSON.parse reads it", () =>
  check(
    1000,
    fc.asyncProperty(damaged(fc.array(rowText(" \n"), { maxLength: 3 }).map(documentOf)), async (text) => {
      fc.pre(/^\s*\[/.test(text));
      const read = await scan(Buffer.from(text), 20).catch((error) => expect(error).toBeInstanceOf(DataError) && {});
      if (read?.rows?.every((row) => row !== "bad")) expect(JSON.parse(text)).toHaveLength(read.rows.length);
      else if (isGoodRow(`{"rows":${text}}`)) expect(read.rows).toHaveLength(JSON.parse(text).length);
    }),
  ));

test("values may nest to any depth, and rows may be longer than the window", async () => {
  const deep = `${'[{"a":'.repeat(100000)}1${"}]".repeat(100000)}`;
  const { rows } = await scan(Buffer.from(`{"a":1}\n{"a":${deep}}\n{"a":${deep.slice(0, -1)}}\n{"a":2}`), 300000);
  expect(rows).toEqual([[[TAG_JSON, "1"]], [[TAG_JSON, deep]], "bad", [[TAG_JSON, "2"]]]);
});

test("an array that is larger than the window is split where its rows start", async () => {
  const rows = Array.from({ length: 9000 }, (_, id) => ({ id, list: [{ id: "},\n{" }, { id: '\\"]' }] }));
  const read = await scan(Buffer.from(JSON.stringify(rows, null, 2)), 50000);
  expect(read.rows.map(([[, id], [, list]]) => ({ id: Number(id), list: JSON.parse(list) }))).toEqual(rows);
});

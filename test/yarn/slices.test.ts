import * as fc from "fast-check";
import { expect, test } from "vitest";
import { UNKNOWN_ROW_START } from "../../src/format/file-format.ts";
import { openReader } from "../../src/format/formats.ts";
import { ReadBuffers } from "../../src/format/read-buffers.ts";
import { bytesIn, groupSmallFiles, SplitList } from "../../src/format/splits.ts";
import { Kernel } from "../../src/kernel/kernel.ts";
import { rowStartAfter, scanRange } from "../../src/runner/yarn/row-starts.ts";
import { rangesOf, sliceSplits } from "../../src/runner/yarn/slices.ts";

const buffers = new ReadBuffers(new Kernel(), { bytes: 1 << 20, option: "" });
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
const field = fc.oneof(
  textOf("a", '"').map((text) => `x${text}`),
  textOf("a", ",", '""', "\n", "\r\n", "\r").map((text) => `"${text}"`),
);
const row = fc.tuple(field, field, fc.constantFrom("\n", "\r\n", "\r")).map(([a, b, end]) => `${a},${b}${end}`);

test("surveys of ranges that know nothing of each other find the true row starts", async () => {
  const property = fc.property(fc.array(row, { minLength: 1 }), fc.integer({ min: 1, max: 40 }), async (rows, step) => {
    const bytes = Buffer.from(rows.join(""));
    const starts = [0];
    for (const text of rows) starts.push(starts.at(-1) + text.length);
    const file = {
      ref: { name: "", size: bytes.length, bytes },
      layout: { format: "csv", delimiter: 44, quotes: true, columns: 2, start: 0 },
    };
    let rowStart = 0;
    for (let start = 0; start + step < bytes.length; start += step) {
      const range = { start, end: start + step };
      rowStart = rowStartAfter(await scanRange(await openReader(file, buffers), range), rowStart, range);
      expect(rowStart).toBe(starts.find((offset) => offset >= range.end));
    }
  });
  await fc.assert(property, { numRuns: 1000 });
});

test("a survey says so if an escaped line break may have misled it", async () => {
  const bytes = Buffer.from("a,b\\\nc\nd,e\nf,g\n");
  const layout = { format: "csv", delimiter: 44, escapes: true, columns: 2, start: 0 };
  const reader = await openReader({ ref: { name: "", size: bytes.length, bytes }, layout }, buffers);
  const range = { start: 2, end: 9 };
  expect(rowStartAfter(await scanRange(reader, range), 7, range)).toBe(UNKNOWN_ROW_START);
  expect(await reader.findRowStart({ start: 7, end: 9 })).toBe(11);
});

test.for([
  ["files", (files) => files],
  ["groups of small files", groupSmallFiles],
])("slices of %s hold every byte once, in as few containers as the size allows", ([, group]) => {
  const size = fc.integer({ min: 1, max: 300 });
  const property = fc.property(fc.array(fc.nat(1000), { minLength: 1 }), size, size, (sizes, splitBytes, mapBytes) => {
    const files = sizes.map((size) => ({ ref: { size }, layout: { format: "text", start: 0 }, input: 0 }));
    const splits = new SplitList({ files: group(files, splitBytes), splitBytes });
    const total = sizes.reduce((a, b) => a + b);
    const slices = sliceSplits(splits, total, mapBytes);
    expect([...slices.map(({ first }) => first), splits.count]).toEqual([0, ...slices.map(({ end }) => end)]);
    expect(slices.length).toBeLessThanOrEqual(Math.max(1, Math.ceil(total / mapBytes)));
    const ranges = slices.map((slice) => rangesOf(splits, slice));
    for (const own of ranges) expect(bytesIn(own)).toBeLessThanOrEqual(mapBytes + splitBytes);
    expect(files.map(({ ref }) => bytesIn(ranges.flat().filter(({ file }) => file.ref === ref)))).toEqual(sizes);
  });
  return fc.assert(property);
});

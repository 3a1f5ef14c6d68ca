import * as fc from "fast-check";
import { expect, test } from "vitest";
import { bytesIn, Cuts, groupSmallFiles } from "../../src/format/splits.ts";
import { RowReader } from "../../src/format/text/text-reader.ts";
import { Kernel } from "../../src/kernel/kernel.ts";
import { settle, survey } from "../../src/runner/yarn/row-starts.ts";
import { rangesOf, sliceCuts } from "../../src/runner/yarn/slices.ts";

const reader = new RowReader(new Kernel(), { bytes: 1 << 20, option: "" });
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
const field = fc.oneof(
  textOf("a", '"').map((text) => `x${text}`),
  textOf("a", ",", '""', "\n", "\r\n", "\r").map((text) => `"${text}"`),
);
const row = fc.tuple(field, field, fc.constantFrom("\n", "\r\n", "\r")).map(([a, b, end]) => `${a},${b}${end}`);

test("surveys of ranges that know nothing of each other find the true row starts", async () => {
  const property = fc.asyncProperty(
    fc.array(row, { minLength: 1 }),
    fc.integer({ min: 1, max: 40 }),
    async (rows, step) => {
      const bytes = Buffer.from(rows.join(""));
      const starts = [0];
      for (const text of rows) starts.push(starts.at(-1) + text.length);
      const file = {
        ref: { name: "", size: bytes.length, bytes },
        layout: { delimiter: 44, quotes: true, columns: 2, start: 0 },
      };
      let rowStart = 0;
      for (let start = 0; start + step < bytes.length; start += step) {
        const range = { start, end: start + step };
        rowStart = settle(await survey(reader, file, range), rowStart, range);
        expect(rowStart).toBe(starts.find((offset) => offset >= range.end));
      }
    },
  );
  await fc.assert(property, { numRuns: 1000 });
});

test.for([
  ["files", (files) => files],
  ["groups of small files", groupSmallFiles],
])("slices of %s hold every byte once, in as few containers as the size allows", ([, group]) => {
  const size = fc.integer({ min: 1, max: 300 });
  const property = fc.property(fc.array(fc.nat(1000), { minLength: 1 }), size, size, (sizes, splitBytes, mapBytes) => {
    const files = sizes.map((size) => ({ ref: { size }, layout: { start: 0 }, input: 0 }));
    const cuts = new Cuts(group(files, splitBytes), splitBytes);
    const total = sizes.reduce((a, b) => a + b);
    const slices = sliceCuts(cuts, total, mapBytes);
    expect([...slices.map(({ first }) => first), cuts.count]).toEqual([0, ...slices.map(({ end }) => end)]);
    expect(slices.length).toBeLessThanOrEqual(Math.max(1, Math.ceil(total / mapBytes)));
    const ranges = slices.map((slice) => rangesOf(cuts, slice));
    for (const own of ranges) expect(bytesIn(own)).toBeLessThanOrEqual(mapBytes + splitBytes);
    expect(files.map(({ ref }) => bytesIn(ranges.flat().filter(({ file }) => file.ref === ref)))).toEqual(sizes);
  });
  fc.assert(property);
});

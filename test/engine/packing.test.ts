// A short Text that the engine reads stays bytes until it is looked at. Nothing that a job does with it may tell.
import { inspect } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { RowBatch } from "../../src/format/row-batch.ts";
import { DataOutput } from "../../src/writable/data-output.ts";
import { PACKED_BYTES } from "../../src/writable/packing.ts";
import { Text } from "../../src/writable/text.ts";

const shortTexts = fc
  .string({
    unit: fc.constantFrom("a", "Z", "\0", "é", "\ufeff", "\uffff", "😀"),
    maxLength: PACKED_BYTES,
    size: "max",
  })
  .filter((text) => Buffer.byteLength(text) <= PACKED_BYTES);

function read(text) {
  const bytes = Buffer.from(`é${text}${"é".repeat(PACKED_BYTES)}`);
  const batch = new RowBatch(bytes, new Int32Array(), 0, 0, { offset: 0, address: 0 }, "utf8");
  return () => batch.textOf(2, 2 + Buffer.byteLength(text));
}

/** Reads until any pause in packing is over. */
function packed(text) {
  const next = read(text);
  for (;;) {
    const item = next();
    if (item.isPacked) return item;
  }
}

function written(item) {
  const output = new DataOutput(1);
  item.write(output);
  output.writeByte(7);
  return Buffer.from(output.getData());
}

test.for([
  ["get", (item) => item.get()],
  ["toString", (item) => `${item}`],
  ["hashCode", (item) => item.hashCode()],
  ["write", written],
  ["compareTo", (item, other) => [item.compareTo(other), other.compareTo(item)]],
  ["equals", (item, other) => [other.equals(item), item.equals(new Text(item.get()))]],
  ["set", (item) => [item.set("other"), written(item)]],
  ["being copied by set", (item, other) => [other.set(item), other.get()]],
  ["being frozen", (item) => [Object.freeze(item).get(), written(item)]],
  ["JSON", (item) => JSON.stringify({ item })],
  ["console.log", (item) => inspect([item])],
])("a packed Text is like any other to %s", ([, use]) => {
  const property = fc.property(shortTexts, shortTexts, (text, other) => {
    expect(use(packed(text), packed(other))).toEqual(use(new Text(text), new Text(other)));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a Text shows its string and nothing else", () => {
  expect([JSON.stringify(packed("é")), inspect(packed("é"))]).toEqual(['{"value":"é"}', "Text { value: 'é' }"]);
});

test("packing pauses while every text is looked at", () => {
  packed("a");
  const next = read("a");
  const werePacked = Array.from({ length: 10_000 }, () => {
    const item = next();
    return [item.isPacked, item.get()][0];
  });
  expect(werePacked.filter(Boolean).length).toBeLessThan(500);
});

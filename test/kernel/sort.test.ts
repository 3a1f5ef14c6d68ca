import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Item } from "#kernel-binary";
import { Kernel, sizedTexts } from "../../src/kernel/kernel.ts";
import { KEY_BYTES } from "../../src/kernel/layout.ts";

const kernel = new Kernel();

function storeItems(keys) {
  let address = kernel.store(sizedTexts(keys));
  const items = kernel.allocate(2 * keys.length * Item.BYTES);
  keys.forEach((key, at) => {
    Object.assign(new Item(kernel, items + at * Item.BYTES), { key: address, tag: at });
    address += KEY_BYTES + key.length;
  });
  return items;
}

function expectStableSort(keys) {
  const items = storeItems(keys);
  kernel.loops.sortItems(items, keys.length, items + keys.length * Item.BYTES);
  const tags = keys.map((_, at) => new Item(kernel, items + at * Item.BYTES).tag);
  expect(tags).toEqual([...keys.keys()].sort((a, b) => Buffer.compare(keys[a], keys[b])));
}

// Zeros look like the padding of a prefix, and the runs end on either side of a prefix's end.
const piece = fc.constantFrom("\0", "\x01", "\x08", "a", "\xff", "\0".repeat(6), "a".repeat(7), "b".repeat(20));
const key = fc.string({ unit: piece, maxLength: 4 });
const withStem = fc
  .tuple(key, fc.array(key, { maxLength: 400, size: "max" }))
  .map(([stem, ends]) => ends.map((end, at) => Buffer.from(at % 50 === 49 ? end : stem + end, "latin1")));

test("items are sorted by their keys' bytes, and equal ones keep their order", () => {
  return fc.assert(fc.property(withStem, expectStableSort), { seed: 1, numRuns: 300 });
});

test("keys that each extend the last do not exhaust the stack", () => {
  const longest = Buffer.alloc(8000, "a");
  expectStableSort(Array.from(longest, (_, at) => longest.subarray(at)));
});

test("a record chooses the range of its key", () => {
  const property = fc.property(withStem, fc.integer({ min: 1, max: 20 }), fc.boolean(), (keys, count, alone) => {
    fc.pre(keys.length > 0);
    const splitters = [...new Set(keys.slice(0, count).map((key) => key.toString("latin1")))]
      .sort()
      .map((text) => Buffer.from(text, "latin1"));
    const records = Buffer.concat(
      keys.flatMap((key) => [Buffer.from(Int32Array.of(8 + key.length, key.length).buffer), key]),
    );
    const [start, items, choices] = [kernel.store(records), storeItems(splitters), kernel.allocate(2 * keys.length)];
    const sizes = kernel.allocate(4 * (2 * splitters.length + 1));
    kernel.loops.chooseByRange(start, start + records.length, 4, items, splitters.length, alone, choices, sizes);
    const rangeOf = (key) => {
      const below = splitters.filter((splitter) => Buffer.compare(splitter, key) < 0).length;
      return alone ? 2 * below + Number(splitters.some((splitter) => splitter.equals(key))) : below;
    };
    expect(keys.map((_, at) => kernel.bytes.readUInt16LE(choices + 2 * at))).toEqual(keys.map(rangeOf));
  });
  return fc.assert(property, { seed: 1, numRuns: 200 });
});

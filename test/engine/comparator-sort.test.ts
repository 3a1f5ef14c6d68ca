import { expect, test } from "vitest";
import { sortByComparator } from "../../src/mapreduce/shuffle/comparator-sort.ts";

const COUNT = 20_000;

test.for([
  ["like their bytes", (place) => place, 1],
  ["against their bytes, in blocks", (place) => place ^ 255, 2.5],
  ["unlike their bytes, with ties", (place) => Math.imul(place, 0x9e3779b1) >>> 20, 3.6],
])("keys that sort %s are read only a few times", ([, keyAt, mostReads]) => {
  let reads = 0;
  const read = (place) => {
    reads++;
    return { number: keyAt(place) };
  };
  const places = sortByComparator({ count: COUNT, read }, { compare: (a, b) => a.number - b.number });
  expect(places).toEqual([...Array(COUNT).keys()].sort((a, b) => keyAt(a) - keyAt(b)));
  expect(reads / COUNT).toBeLessThanOrEqual(mostReads);
});

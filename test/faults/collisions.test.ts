// Keys chosen to share a hash. Tables are seeded anew in each run, so only partitions can be aimed at.
import { expect, test } from "vitest";
import { joined, lines, TINY } from "../join/support.ts";
import { runJob, WORD_COUNT } from "../support/command.ts";
import { linesOf, scratch } from "../support/files.ts";

const table = (keys) => `k\n${keys.join("\n")}\n`;
const keysIn = ({ text }) => text.split("\n").slice(1, -1);

test("a join matches keys that all fall into one partition", async () => {
  // Output comes in the order of partitions, which are ranges of the hash: the first rows have the lowest.
  const all = `k\n${lines(200_000, String)}`;
  const sizes = { partition: 2 * Math.ceil(all.length / 64) };
  const keys = keysIn(await joined(all, all, { on: "k", strategy: "hash", threads: 1, sizes })).slice(0, 2000);
  const options = { on: "k", strategy: "hash", threads: 2, sizes: TINY };
  const result = await joined(table(keys), table(keys.slice(500)), options);
  expect(keysIn(result).sort()).toEqual(keys.slice(500).sort());
});

test("a join tells apart keys whose hashes are equal", async () => {
  // Among this many pairs of keys, some twenty share all 32 bits by chance.
  const side = (prefix) => `k\n${lines(300_000, (at) => prefix + at)}`;
  const result = await joined(side("left "), side("rite "), { on: "k", strategy: "broadcast" });
  expect(result.text).toBe("k\n");
});

test("a job counts words that all have one hashCode", async () => {
  const wordOf = (at) => Array.from({ length: 15 }, (_, bit) => ((at >> bit) & 1 ? "Aa" : "BB")).join("");
  const words = lines(2 ** 15, wordOf);
  const { files } = await runJob(scratch({ in: words + words }), WORD_COUNT, ["in"], ["--reducers", "4"]);
  expect(Object.values(files).filter(Boolean)).toHaveLength(1);
  expect(linesOf(files)).toEqual(words.replaceAll("\n", "\t2\n").split("\n").slice(0, -1).sort());
});

// Inputs at the edges of what buffers hold.
import { Writable } from "node:stream";
import { describe, expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { scratch } from "../support/files.ts";
import { joined, lines, STRATEGIES, TINY } from "./support.ts";

const sorted = (text) => text.split("\n").slice(1, -1).sort();

describe.for(STRATEGIES)("by %s", (strategy) => {
  const cramped = { on: "k", strategy, sizes: TINY, threads: 2 };

  test.for([
    [300, 2],
    [2, 300],
    [100, 100],
  ])("one key with %i left and %i right rows gives every pair once", async ([left, right]) => {
    const side = (rows) => `k,v\n${lines(rows, (at) => `key,${at}`)}`;
    const { text } = await joined(side(left), side(right), { ...cramped, full: true });
    expect(sorted(text)).toEqual(
      sorted(`\n${lines(left * right, (at) => `key,${at % left},${Math.floor(at / left)}`)}`),
    );
  });

  test.for([undefined, "left", "key"])("records longer than every buffer stay whole in the order %s", async (order) => {
    const [key, value] = ["é".repeat(600_000), `"${'x""\n'.repeat(400_000)}"`];
    const side = `k,v\n1,a\n${key},${value}\n`;
    const { text } = await joined(side, side, {
      ...cramped,
      order,
      sizes: { ...TINY, split: 100_000, partition: 1e6 },
    });
    const [short, long] = ["1,a,a\n", `${key},${value},${value}\n`];
    expect([short + long, long + short].includes(text.replace("k,v,v_right\n", ""))).toBe(true);
  });

  test("rows of 100,000 columns stay whole", async () => {
    const row = (prefix) => Array.from({ length: 99_999 }, (_, column) => prefix + column).join();
    const { text } = await joined(`${row("a")},k\n${row("x")},1\n`, `k,${row("b")}\n1,${row("y")}\n`, {
      on: "k",
      strategy,
    });
    expect(text === `${row("a")},k,${row("b")}\n${row("x")},1,${row("y")}\n`).toBe(true);
  });

  test("the first of many faults is reported", async () => {
    const left = `k,v\n${lines(2000, (at) => (at < 1000 ? `${at},"a\nb"` : "short"))}`;
    await expect(joined(left, "k\n1\n", cramped)).rejects.toMatchObject({ line: 2002 });
  });
});

test("a broadcast that proves too large moves to disk, and keeps the order that it promised", async () => {
  const side = (step) => `k\n${lines(200, (at) => (at * step) % 200)}`;
  expect(await joined(side(7), side(3), { on: "k", sizes: TINY })).toMatchObject({ strategy: "hash", text: side(7) });
});

test("a small left side is the one that is broadcast", async () => {
  const result = await joined("k\n5\n3\n", `k\n${lines(2000, String)}`, { on: "k", sizes: TINY });
  expect(result).toMatchObject({ strategy: "broadcast", text: "k\n3\n5\n" });
});

test("rows without a key go to the same partition, however they are cut into runs", async () => {
  const left = `k,v\n${lines(3000, (at) => `,${at}`)}`;
  const textBy = async (split) =>
    (await joined(left, "k\n", { on: "k", left: true, strategy: "hash", sizes: { split, partition: 2000 } })).text;
  expect(await textBy(700)).toBe(await textBy(1100));
});

test.for([
  ["distinct keys", (at) => at % 1500, 'the key "0" is also at .*r.csv:2,', 1502],
  ["one heavy key", (at) => (at < 900 ? at : "same"), 'the key "same" is also at .*r.csv:902,', 903],
])("--validate names the first repetition among %s that do not fit in memory", async ([, key, message, line]) => {
  const right = `k,v\n${lines(3000, (at) => `${key(at)},x`)}`;
  const options = { on: "k", validate: "1:1", sizes: { ...TINY, partition: 10_000 }, threads: 2 };
  const error = await joined(`k,v\n${lines(500, () => ",x")}`, right, options).catch((error) => error);
  expect(error).toMatchObject({ line, message: expect.stringMatching(message) });
});

test.for([
  ["hash", {}],
  ["sort", {}],
  ["hash", { order: "left" }],
  ["hash", { maxRows: 1 }],
  ["broadcast", {}],
])(
  "--validate by %s with %j gives a stream nothing if a left key without a partner repeats",
  async ([strategy, more]) => {
    const folder = scratch({
      l: `k,v\n${lines(3000, (at) => `${at},x`)}2999,y\n`,
      r: `k,w\n${lines(2000, (at) => `${at},x`)}`,
    });
    const validated = (validate, output) =>
      join(`${folder}/l`, `${folder}/r`, {
        on: "k",
        strategy,
        validate,
        output,
        sizes: { partition: 5000 },
        threads: 2,
        ...more,
      });
    const chunks = [];
    const stream = new Writable({ write: (chunk, _encoding, done) => done(null, chunks.push(chunk)) });
    await expect(validated("1:m", stream)).rejects.toMatchObject({
      line: 3002,
      message: expect.stringContaining("l:3001"),
    });
    expect(chunks).toEqual([]);
    if (!more.maxRows) expect(await validated("m:1", `${folder}/out`)).toMatchObject({ outputRows: 2000 });
  },
);

// Every count and rank that a join shows, against counts made here.
import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { describe, expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { joined, lines, STRATEGIES, TINY } from "../join/support.ts";
import { runJob, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";

const ROWS = 30_000;
/** Makes every side count as large. */
const SAMPLED = { exact: 0, split: 30_000, partition: 60_000 };

function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** The number of a row's key. */
const SHAPES = {
  zipf: (random) => Math.floor(5000 ** random()),
  "steep zipf": (random) => Math.floor(1 / (random() + 1e-4)),
  uniform: (random) => Math.floor(random() * 900),
  "four keys": (random) => Math.floor(random() * 4),
  sorted: (_, at) => Math.floor(Math.sqrt(at)),
  "adjacent hot rows": (_, at) => (at >= ROWS - 38 ? 1 : at < 0.3 * ROWS ? 2 : at),
  periodic: (_, at) => (at % 21 < 7 ? 1 : at),
};

function keysOf(shape, seed, rows = ROWS) {
  const random = randomFrom(seed);
  return Array.from({ length: rows }, (_, at) => `k${SHAPES[shape](random, at)}`);
}

const table = (header, rows) => `${header}\n${rows.join("\n")}\n`;

function ranked(keys) {
  const counts = [...Map.groupBy(keys, (key) => key)].map(([key, { length }]) => ({ key, rows: length }));
  return counts.sort((a, b) => b.rows - a.rows || (a.key < b.key ? -1 : 1));
}

function unmatched(keys, others) {
  const partners = new Set(others);
  return keys.filter((key) => !partners.has(key));
}

const exactTop = (keys) =>
  ranked(keys)
    .slice(0, 10)
    .map(({ key, rows }) => ({ key: [key], rows, isEstimate: false }));

/** Any of the keys that have one row may be listed. */
function expectExact(listed, keys) {
  const truth = new Map(ranked(keys).map(({ key, rows }) => [key, rows]));
  const repeated = (list) => list.map((item) => (item.rows > 1 ? item : item.rows));
  expect(repeated(listed)).toEqual(repeated(exactTop(keys)));
  for (const { key, rows } of listed) expect(rows).toBe(truth.get(key[0]));
}

const errorOf = (shown, truth) => Math.abs(shown / truth - 1);

describe.for(Object.keys(SHAPES))("%s keys", (shape) => {
  test.for(STRATEGIES)("are counted exactly by %s", async (strategy) => {
    const left = keysOf(shape, 1);
    const right = keysOf(shape, 2, 4000).map((key, at) => (/[37]$/.test(key) ? key : `r${at % 2 ? key : at % 77}`));
    const sizes = { split: 9000, table: 200_000, run: 9000, partition: 50_000 };
    const { unmatchedKeys } = await joined(table("k", left), table("k", right), {
      on: "k",
      strategy,
      threads: 2,
      sizes,
    });
    expectExact(unmatchedKeys.left.keys, unmatched(left, right));
    expectExact(unmatchedKeys.right.keys, unmatched(right, left));
  });

  test("of a large side have only figures and ranks that are right within a quarter", async () => {
    for (let seed = 1; seed <= 5; seed++) {
      const left = keysOf(shape, seed, ROWS + 1000 * seed);
      const options = { on: "k", threads: 1, sizes: SAMPLED };
      const { unmatchedKeys, hints } = await joined(table("k", left), "k\nK1\nK3\n", options);
      const truth = ranked(left);
      const rowsOf = (wanted) => truth.find(({ key }) => key === wanted)?.rows ?? 0;
      const { keys, examples } = unmatchedKeys.left;
      for (const [rank, { key, rows }] of keys.entries()) {
        expect(errorOf(rows, rowsOf(key[0]))).toBeLessThan(0.25);
        expect(errorOf(rowsOf(key[0]), truth[rank].rows)).toBeLessThan(0.25);
      }
      if (truth[0].rows > 0.3 * left.length) expect(keys).not.toEqual([]);
      expect(keys.length + examples.length).toBe(Math.min(10, truth.length));
      for (const [key] of examples) expect(rowsOf(key)).toBeGreaterThan(0);
      for (const { rows } of hints.filter((hint) => hint.side === "left" && hint.rows !== undefined))
        expect(errorOf(rows, rowsOf("k1") + rowsOf("k3"))).toBeLessThan(0.25);
    }
  });
});

test.for(["inner", "left", "anti", "semi"])("keys that overflow every buffer are counted, kind %s", async (kind) => {
  const left = keysOf("steep zipf", 3, 3000);
  const { unmatchedKeys } = await joined(table("k", left), "k\nk3\n", { on: "k", [kind]: true, sizes: TINY });
  expect(unmatchedKeys.left.keys).toEqual(exactTop(unmatched(left, ["k3"])));
});

test.for([4, 4000])("long keys that start alike are counted apart, among %d rows", async (rows) => {
  const left = Array.from({ length: rows }, (_, at) => "p".repeat(250) + (at % 4 ? "a" : "b"));
  const { keys } = (await joined(table("k", left), "k\nx\n", { on: "k" })).unmatchedKeys.left;
  expect(keys).toMatchObject([3, 1].map((part) => ({ key: ["p".repeat(232)], rows: (part * rows) / 4 })));
});

test.for([false, true])("a column's frequent value is counted exactly, with numeric: %s", async (numeric) => {
  const random = randomFrom(4);
  const left = Array.from({ length: ROWS }, (_, at) => `${at},${random() < 0.3 ? -256 : at % 50},x${at % 9}`);
  const { unmatchedKeys } = await joined(table("a,b,c", left), "a,b,c\nx,y,z\n", { on: "a,b,c", numeric });
  const rows = left.filter((row) => row.includes(",-256,")).length;
  expect(unmatchedKeys.left.parts).toEqual([{ column: "b", value: "-256", rows, isEstimate: false }]);
});

const numbered = (header, row) => `${header}\n${lines(20_000, row)}`;

test.for([
  ["case", numbered("k", (at) => (at % 7 ? `x${at}` : `K${at}`)), numbered("k", (at) => `k${at}`), { on: "k" }],
  ["number", numbered("k", (at) => (at % 31 ? -at - 1 : `0${at}`)), numbered("k", String), { on: "k" }],
  [
    "columnOrder",
    numbered("a,b", (at) => (at % 3 ? `${at},x${at}` : `${at},${at % 30 ? "y" : at}`)),
    numbered("a,b", (at) => (at % 30 ? `x${at},${at}` : `${at},${at}`)),
    { on: "a,b" },
  ],
  [
    "null",
    numbered("a,b", (at) => `${at},${["NULL", "", at, at, at][at % 5]}`),
    numbered("a,b", (at) => `${at},`),
    { on: "a,b" },
  ],
  ["header", numbered("k", (at) => (at % 9 ? at + 1e5 : 7)), "7\n8\n", { leftOn: "k", rightOn: 1, rightHeader: true }],
])("a hint for %s promises exactly what it gains, among many rows", async ([cause, left, right, options]) => {
  const before = await joined(left, right, options);
  const after = await joined(left, right, { ...options, ...before.hints[0].options });
  expect(before.hints[0]).toMatchObject({ cause, rows: after.left.matched - before.left.matched, isEstimate: false });
});

test("the rows with a null marker are counted exactly", async () => {
  const left = numbered("k", (at) => (at % 13 ? at : "NULL"));
  const [hint] = (await joined(left, "k\n1\n", { on: "k" })).hints;
  expect(hint).toMatchObject({ cause: "null", rows: Math.ceil(20_000 / 13), isEstimate: false });
});

/** The text of a report's section. */
function sectionOf(page, title) {
  const [, markup] = new RegExp(`<h2>${title}</h2>(.*?)</section>`, "s").exec(page);
  return markup.replace(/<[^>]*>|&#?\w+;/g, " ").replace(/\s+/g, " ");
}

test.for(STRATEGIES)("a report by %s counts the heaviest keys exactly, at any size", async (strategy) => {
  const [left, right] = [keysOf("zipf", 5), keysOf("adjacent hot rows", 6)];
  const report = joinPath(scratch(), "report.html");
  await joined(table("k", left), table("k", right), { on: "k", semi: true, strategy, report, sizes: SAMPLED });
  const page = readFileSync(report, "utf8");
  const listed = (keys) =>
    exactTop(keys)
      .flatMap(({ key, rows }) => (rows > 1 ? `${key} ${rows.toLocaleString("en")}` : []))
      .join(" ");
  expect(sectionOf(page, "Heaviest keys").trim()).toBe(`Left key Rows ${listed(left)} Right key Rows ${listed(right)}`);
  expect(sectionOf(page, "Unmatched keys")).toContain(`Left key Rows ${listed(unmatched(left, right))} Right`);
});

test("a report describes all partitions, though it draws only the longest tasks", async () => {
  const folder = scratch({ in: "a\n" });
  await runJob(folder, WORD_COUNT, ["in"], ["--reducers", "4100", "--report", "report.html"]);
  const page = readFileSync(joinPath(folder, "report.html"), "utf8");
  expect(sectionOf(page, "Partition sizes")).toMatch(/4,100 partitions of up to .* is 4100.0 times the mean/);
});

test.for(STRATEGIES)("a dry run by %s counts the quotes of lone empty fields", async (strategy) => {
  const side = `k,v\n${lines(200, (at) => `hot,${at % 2 ? "" : "x"}`)}`;
  const options = { on: "k", select: "v", strategy, sizes: strategy === "broadcast" ? {} : TINY };
  const path = joinPath(scratch({ side }), "side");
  const { outputBytes } = await join(path, path, { ...options, dryRun: true });
  expect(outputBytes).toBe((await joined(side, side, options)).text.length);
});

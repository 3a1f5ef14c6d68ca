import { readdirSync } from "node:fs";
import { join as joinPath } from "node:path";
import { Writable } from "node:stream";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { collector, command, joined, lines, quoted, STRATEGIES, TINY } from "../join/support.ts";
import { scratch } from "../support/files.ts";

const pathsOf = (left, right) => {
  const folder = scratch({ left, right });
  return ["left", "right"].map((name) => joinPath(folder, name));
};

function modelOf(left, right) {
  const count = (rows, key) => rows.filter(([other]) => other === key).length;
  const all = [...new Set(left.map(([key]) => key))]
    .map((key) => ({ key: [key], left: count(left, key), right: count(right, key) }))
    .filter(({ key, left, right }) => key[0] && left > 1 && right > 1)
    .sort((a, b) => b.left * b.right - a.left * a.right || (a.key[0] < b.key[0] ? -1 : 1));
  const rows = all.reduce((sum, { left, right }) => sum + left * right, 0);
  return all.length > 0 ? { keys: all.length, rows, top: all.slice(0, 10) } : undefined;
}

test.for(STRATEGIES)("by %s, a dry run foretells the run, and both name the keys that multiplied", async (strategy) => {
  const key = fc.oneof(fc.constant("hot"), fc.constantFrom("", ..."abcdefghijklmnop"));
  const rows = fc.array(fc.tuple(key, fc.constantFrom("", "é", 'a "b"', "x,y", "a longer value")), {
    maxLength: 150,
    size: "max",
  });
  const options = fc.record({
    kind: fc.constantFrom("inner", "left", "right", "full", "semi", "anti"),
    order: fc.constantFrom(undefined, "left", "key"),
    indicator: fc.constantFrom(undefined, "from"),
    crlf: fc.boolean(),
    threads: fc.constantFrom(1, 1, 1, 2),
    sizes: fc.constantFrom(TINY, { split: 300 }),
  });
  const property = fc.property(rows, rows, options, async (left, right, { kind, ...rest }) => {
    const files = [left, right].map((side) => quoted([["k", "v"], ...side]));
    const settings = { on: "k", [kind]: true, strategy, ...rest };
    const { text, ...account } = await joined(...files, settings);
    expect(account.multiplied).toEqual(["semi", "anti"].includes(kind) ? undefined : modelOf(left, right));
    const dry = await join(...pathsOf(...files), { ...settings, dryRun: true });
    expect(dry).toEqual({ ...account, strategy: dry.strategy, outputBytes: Buffer.byteLength(text) });
  });
  await fc.assert(property, { numRuns: 40 });
});

const HOT = `k,v\n${lines(3, (at) => `x,${at}`)}y,9\n`;

test("--dry-run writes no rows anywhere", async () => {
  const args = "l.csv l.csv --on k --dry-run -o out.csv --unmatched-left lost.csv --stats stats.json";
  const { code, stdout, stderr, folder } = await command({ "l.csv": HOT }, args);
  expect([code, stdout, readdirSync(folder).sort()]).toEqual([0, "", ["l.csv", "stats.json"]]);
  expect(stderr).toContain("output: 10 rows (inner join), 72 B; not written (--dry-run)");
  expect(stderr).toContain('1 key repeats on both sides and makes 9 rows: "x" (3 x 3 = 9 rows)');
});

test("a dry run counts ten billion rows without making them", async () => {
  const side = `k\n${lines(100_000, () => "x")}`;
  expect(await join(...pathsOf(side, side), { cross: true, dryRun: true })).toMatchObject({
    outputRows: 1e10,
    outputBytes: 4e10 + "k,k_right\n".length,
  });
});

test("--max-rows allows that many rows, and for one more writes none", async () => {
  expect((await command({ "l.csv": HOT }, "l.csv l.csv --on k --max-rows 10")).stdout.split("\n")).toHaveLength(12);
  const { code, stdout, stderr } = await command({ "l.csv": HOT }, "l.csv l.csv --on k --max-rows 9");
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/would write 10 rows, more than --max-rows 9.*\n.*"x" \(3 x 3/);
  expect((await command({ "l.csv": HOT }, "l.csv l.csv --on k --max-rows many")).code).toBe(2);
});

/** The notes that come before the first byte of output, which ends the join. */
async function notesBeforeOutput(left, right, options) {
  const notes = [];
  const output = new Writable({ write: (_chunk, _encoding, done) => done(new Error("enough")) });
  const run = join(...pathsOf(left, right), { on: "k", ...options, output, onNote: (note) => notes.push(note) });
  await expect(run).rejects.toThrow("enough");
  return notes;
}

const side = (count, key) => `k,v\n${lines(count, (at) => `${key(at)},${"v".repeat(40)}`)}`;

test.for([
  ["one key in two small files", () => [side(4000, () => "hot"), side(4000, () => "hot")], '"hot" (4,000 x 4,000'],
  [
    "a key that is common on one side and rare on the other",
    () => [side(200_000, (at) => (at % 2 ? "hot" : at)), side(200_000, (at) => (at % 500 ? `r${at}` : "hot"))],
    '"hot" (100,000 x 400',
  ],
  [
    "every key of two sorted files",
    () => [0, 1].map(() => side(200_000, (at) => `k${Math.floor(at / 200)}`)),
    '1,000 keys repeat on both sides and make 40,000,000 rows; the top keys are "k0"',
  ],
])("%s gets a warning before any row", async ([, files, keys]) => {
  const [note, ...others] = await notesBeforeOutput(...files());
  expect(note).toMatch(/^warning: the join is about to write [\d,]+ rows, [\d.]+ GB/);
  expect(note).toContain(keys);
  expect(others).toEqual([]);
});

describe.for(STRATEGIES)("by %s", (strategy) => {
  const ROWS = 100_000;
  const hotIn = (start, rows, prefix) => side(ROWS, (at) => (at >= start && at < start + rows ? "hot" : prefix + at));

  test.for([
    ["at the end of both files", () => [hotIn(ROWS - 3500, 3500, "l"), hotIn(ROWS - 3500, 3500, "r")], "3,500 x 3,500"],
    ["in a few rows of the right", () => [hotIn(0, 80_000, "l"), hotIn(61_803, 150, "r")], "80,000 x 150"],
    ["in a few rows of the left", () => [hotIn(ROWS - 150, 150, "l"), hotIn(9, 80_000, "r")], "150 x 80,000"],
  ])("a hot key %s gets a warning before any row", async ([, files, product]) => {
    expect(await notesBeforeOutput(...files(), { strategy })).toEqual([expect.stringContaining(`"hot" (${product}`)]);
  });

  test("one long row with many partners gets a warning", async () => {
    const files = [hotIn(500, 20_000, "l"), `k,v\nhot,${"v".repeat(60_000)}\n`];
    expect(await notesBeforeOutput(...files, { strategy })).toEqual([expect.stringContaining("20,000 rows, 1.1 GB")]);
  });

  test("a join that starts again after its dry run writes each bad row once", async () => {
    // The keys make the records look enormous, and are left out of the output.
    const left = `k,v\n${lines(500, (at) => `${"k".repeat(2000)},${at}`)}short\n`;
    const [badRows, starts] = [collector(), []];
    const onProgress = ({ stage, done }) => stage === "map" && done === 0 && starts.push(stage);
    const { outputRows } = await joined(left, left, { on: "k", select: "v", strategy, badRows, onProgress });
    expect([outputRows, badRows.text.match(/short/g).length]).toEqual([250_000, 2]);
    expect(starts.length).toBeGreaterThanOrEqual(3);
  });
});

test("a dry run measures one key that is far larger than memory", async () => {
  const hot = side(200_000, () => "hot");
  // Pairing each of the 20,000 blocks with every row would take minutes.
  const sizes = { table: 1500, run: 4000, split: 100_000 };
  expect(await join(...pathsOf(hot, hot), { on: "k", dryRun: true, sizes })).toMatchObject({
    outputRows: 4e10,
    outputBytes: 4e10 * 86 + "k,v,v_right\n".length,
  });
});

test.for([
  ["under a gigabyte", () => [side(3000, () => "hot"), side(3000, () => "hot")]],
  ["under 100 times its input", () => [0, 1].map(() => side(200_000, (at) => `k${Math.floor(at / 80)}`))],
])("an output %s gets none", async ([, files]) => {
  expect(await notesBeforeOutput(...files())).toEqual([]);
});

// Rows that are long, wide or in many files, under a memory limit.
import { describe, expect, test } from "vitest";
import { command, joined, lines, STRATEGIES } from "./support.ts";

const shuffled = (at, count) => (at * 37) % count;

describe.for(STRATEGIES)("a %s join", (strategy) => {
  const options = { on: "k", strategy, order: "key", memory: "16M" };

  test("orders long keys that differ only at their ends, when few fit in a table", async () => {
    const key = (number) => "p".repeat(150_000) + String(number).padStart(2, "0");
    const side = `k,v\n${lines(60, (at) => `${key(shuffled(at, 60))},${shuffled(at, 60)}`)}`;
    const { text } = await joined(side, side, options);
    expect(text === `k,v,v_right\n${lines(60, (at) => `${key(at)},${at},${at}`)}`).toBe(true);
  });

  test("orders a few long keys and values among short ones", async () => {
    const long = (number, remainder) => (number % 5000 === remainder ? "x".repeat(200_000 + number) : "");
    const key = (number) => String(number).padStart(5, "0") + long(number, 7);
    const side = `k,v\n${lines(40_000, (at) => shuffled(at, 40_000)).replace(/\d+/g, (n) => `${key(+n)},${long(+n, 9)}`)}`;
    const { text } = await joined(side, side, options);
    expect(text === `k,v,v_right\n${lines(40_000, (at) => `${key(at)},${long(at, 9)},${long(at, 9)}`)}`).toBe(true);
  });
});

test("--validate finds two long rows of one key that do not fit in a table together", async () => {
  const side = `k,v\n${lines(3, () => `1,${"x".repeat(3000)}`)}`;
  const options = { on: "k", strategy: "hash", validate: "1:1", sizes: { table: 1500, run: 500 } };
  await expect(joined(side, "k\n1\n", options)).rejects.toThrow(/l.csv:3: the key "1" is also at .*l.csv:2/);
});

test("a column that is written many times lowers the longest row that a limit allows", async () => {
  const files = { l: `k,v\n1,${"x".repeat(600_000)}\n`, r: "k,w\n1,y\n" };
  expect((await command(files, "l r --on k --memory 128M --select v,w")).code).toBe(0);
  const repeated = await command(files, "l r --on k --memory 128M --select v,w,v,w,v,w,v,w,v");
  expect(repeated.stderr).toMatch(/l:2: a record is longer than .*raise --memory/);
});

test("too many columns for the limit are refused", async () => {
  const wide = `k${lines(60_000, (at) => `,c${at}`).replaceAll("\n", "")}\n`;
  const run = (memory) => command({ l: wide, r: "k\n" }, `l r --on k --memory ${memory}`);
  expect((await run("128M")).stderr).toMatch(/l: a row has 60,001 columns, which is too many for this --memory/);
  expect((await run("160M")).stdout).toBe(wide);
});

test("the command needs 128M", async () => {
  const result = await command({ l: "k\n" }, "l l --on k --memory 127M");
  expect(result).toMatchObject({ code: 2, stderr: "mrjoin: --memory must be at least 128M, not 127 MB\n" });
});

import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, defines, execute, fixture, runJob } from "../support/command.ts";
import { scratch } from "../support/files.ts";

const SMALL_HEAP = ["-q", "--memory", "128M"];

function loadTable(folder, loading, size) {
  return runJob(folder, fixture("hog"), ["in"], [...SMALL_HEAP, ...defines({ case: "table", loading, size })]);
}

test.for(["json", "lines", "pattern", "file"])("a table too large to load as %s is explained", async (loading) => {
  const folder = scratch({ in: "a 1", table: "" });
  truncateSync(join(folder, "table"), 200e6);
  const { code, stderr } = await loadTable(folder, loading, 15e6);
  expect(stderr).toMatch(/^mrjoin: in: TableMapper ran out of heap memory.*--memory\n$/);
  expect([code, readdirSync(folder)]).toEqual([1, ["in", "table"]]);
});

test.for(["json-string", "first-line"])("a long text with few values can be loaded as %s", async (loading) => {
  expect(await loadTable(scratch({ in: "a 1" }), loading, 3e6)).toMatchObject({ code: 0, stderr: "" });
});

test("a task that prints more than its heap holds waits for the reader", async () => {
  const args = ["run", fixture("unruly"), "in", "out", ...SMALL_HEAP, "-D", "case=floods"];
  const command = [process.execPath, CLI, ...args].map((word) => `'${word}'`).join(" ");
  const { stdout } = await execute(scratch({ in: "a" }), ["sh", "-c", `${command} | (sleep 2; wc -l)`]);
  expect(Number(stdout)).toBe(20_000);
});

// Files that are not what their names or sizes suggest.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { describe, expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { copy } from "../../src/fs/file-commands.ts";
import { resolvePath } from "../../src/fs/file-systems.ts";
import { mrjoin } from "../support/command.ts";
import { scratch } from "../support/files.ts";

const ROWS = "k\n1\n";
const refusal = (code, text) => ({ code, stderr: expect.stringContaining(text) });

test("an output folder with the name of a file is refused before any work", async () => {
  const folder = scratch({ in: ROWS, out: "" });
  expect(await mrjoin(folder, "join in in --on k -o out/ --stats s".split(" "))).toMatchObject(refusal(2, "is a file"));
  expect(readdirSync(folder)).toEqual(["in", "out"]);
});

describe.runIf(process.platform === "linux")("on Linux", () => {
  test.for(["d", "d/*.csv"])("a file in %s whose name is not UTF-8 is not passed over", async (input) => {
    const folder = scratch({ "d/a.csv": ROWS });
    writeFileSync(Buffer.from(joinPath(folder, "d/Zürich.csv"), "latin1"), ROWS);
    expect(await mrjoin(folder, ["join", input, "d/a.csv", "--on", "k"])).toMatchObject(refusal(1, "cannot read d/Z"));
  });

  test("a damaged file fails the join, though a pipe beside it has no writer", async () => {
    const folder = scratch({ "d/a.gz": "not gzip", r: ROWS });
    execFileSync("mkfifo", [joinPath(folder, "d/b")]);
    expect(await mrjoin(folder, "join d r --on k".split(" "))).toMatchObject(refusal(1, "not a whole gzip file"));
  });

  test("a damaged gzip file is closed", async () => {
    const input = joinPath(scratch({ "a.gz": "not gzip" }), "a.gz");
    const countOpen = () => readdirSync("/proc/self/fd").length;
    const before = countOpen();
    await expect(join(input, input, { on: "k", dryRun: true })).rejects.toThrow("not a whole gzip file");
    await expect.poll(countOpen, { timeout: 10_000 }).toBe(before);
  });

  test("a file that claims to be empty is copied whole", async () => {
    const target = joinPath(scratch(), "version");
    await copy([await resolvePath("/proc/version")], await resolvePath(target), {
      signal: new AbortController().signal,
    });
    expect(readFileSync(target, "utf8")).toBe(readFileSync("/proc/version", "utf8"));
  });
});

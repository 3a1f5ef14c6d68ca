// Two runs share an output and a temp folder, or a run shares the machine with other users.
import { existsSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { join as joinPath } from "node:path";
import { expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { execute } from "../support/command.ts";
import { commandOf, expectNoLitter, expectSuccess, INPUT, KINDS, outputOf, PROGRAMS, site } from "./support.ts";

/** Runs two commands, of which neither gets the end of its input before both have begun. */
function race(folder, args, inputs) {
  const fed = [];
  return Promise.all(
    inputs.map((input) => {
      const onStart = (child) =>
        child.stdin.write(input, () => fed.push(child) === inputs.length && fed.map(({ stdin }) => stdin.end()));
      return execute(folder, commandOf(args), { input: null, onStart });
    }),
  );
}

const INPUTS = [INPUT, INPUT.replaceAll("x", "y")];

test.for(KINDS)("of two %ss that make one folder, one wins whole and the other says so", async (kind) => {
  const folder = site();
  const args = PROGRAMS[kind]("-", "new/out").filter((arg) => arg !== "--overwrite");
  const results = await race(folder, args, INPUTS);
  const winner = results.findIndex(({ code }) => code === 0);
  expectSuccess(joinPath(folder, "new"), results[winner]);
  expect(outputOf(joinPath(folder, "new")).includes("yyy")).toBe(winner === 1);
  expect(results[1 - winner].stderr).toMatch(/^mrjoin: .*(appeared while|already exists|another run wrote)/);
  expectNoLitter(folder);
});

test("two joins that replace one file leave the whole output of one", async () => {
  const folder = site();
  const args = [
    "join",
    "-",
    "in",
    "--on",
    "id",
    "--semi",
    "--strategy",
    "hash",
    "--order",
    "left",
    "-o",
    "out/part-r-00000",
  ];
  for (const result of await race(folder, args, INPUTS)) expectSuccess(folder, result);
  expect(INPUTS.includes(outputOf(folder))).toBe(true);
});

const OPEN_FILES = "/proc/self/fd";

test.skipIf(!existsSync(OPEN_FILES)).for([false, true])(
  "spill files are nameless, private and closed (failing: %s)",
  async (fails) => {
    const folder = site();
    const [input, output, tempDir] = ["in", "new", "tmp"].map((name) => joinPath(folder, name));
    const spills = () =>
      readdirSync(OPEN_FILES)
        .map((fd) => joinPath(OPEN_FILES, fd))
        .filter((path) => existsSync(path) && readlinkSync(path).startsWith(tempDir))
        .map((path) => statSync(path))
        .map(({ mode, nlink }) => `${(mode & 0o777).toString(8)}, ${nlink} names`);
    const seen = new Set();
    const controller = new AbortController();
    const onProgress = ({ stage }) => {
      if (stage === "map") return;
      for (const spill of spills()) seen.add(spill);
      if (fails) controller.abort();
    };
    const options = { on: "id", strategy: "hash", threads: 2, sizes: { split: 50_000 }, signal: controller.signal };
    await join(input, input, { ...options, output, tempDir, onProgress }).catch(() => {});
    expect([existsSync(output), [...seen], spills()]).toEqual([!fails, ["600, 0 names"], []]);
  },
);

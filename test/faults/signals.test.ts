// A run is stopped at each of its phases.
import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { defines, execute, fixture } from "../support/command.ts";
import { commandOf, expectUntouched, INPUT, outputOf, PROGRAMS, site } from "./support.ts";

const stalling = (phase) => ["run", fixture("stalls"), "in", "out", "--overwrite", ...defines({ phase })];
const printed = (child, act) => child.stdout.once("data", act);
/** More than a pipe holds, so the write ends only once the command is reading. */
const fed = (child, act) => child.stdin.write(INPUT, act);
/** Rows that nobody reads hold the join up. */
const unread = (child, act) =>
  child.stdout.once("data", () => {
    child.stdout.pause();
    child.once("exit", () => child.stdout.resume());
    act();
  });
const joining = (strategy) => [
  "join",
  "in",
  "in",
  "--on",
  "value",
  "--strategy",
  strategy,
  "--unmatched-left",
  "out/part-r-00000",
];

const PHASES = {
  "a job's module loads": [stalling("load"), printed],
  "a job is built": [stalling("build"), printed],
  "a worker loads the job": [stalling("worker"), printed],
  "a job copies its input": [PROGRAMS.job("-"), fed],
  "a job reduces": [stalling("reduce"), printed],
  "a join copies its input": [PROGRAMS.join("-"), fed],
  "a join maps": [joining("broadcast"), unread],
  "a join reduces": [joining("hash"), unread],
};

async function stop(phase, signal) {
  const [args, when] = PHASES[phase];
  const folder = site();
  const onStart = (child) => when(child, () => child.kill(signal));
  const result = await execute(folder, commandOf(args), { input: null, onStart });
  // A join that multiplies its rows warns of that.
  expect([result.signal, result.stderr.replace(/^mrjoin: warning: .*\n.* repeats on both sides .*\n/, "")]).toEqual([
    signal,
    "",
  ]);
  return folder;
}

describe.for(Object.keys(PHASES))("while %s", (phase) => {
  test.for(["SIGINT", "SIGTERM"])("%s leaves no trace", async (signal) => {
    expectUntouched(await stop(phase, signal));
  });

  test("SIGKILL leaves the earlier output, no spill file, and nothing that looks complete", async () => {
    const folder = await stop(phase, "SIGKILL");
    expect(outputOf(folder)).toBe("earlier\n");
    const added = readdirSync(folder, { recursive: true }).filter(
      (path) => !/^(in|tmp|(out|tmp\/\.keep)|out\/(_SUCCESS|part-r-00000))$/.test(path),
    );
    expect(added.filter((path) => path.includes("_SUCCESS") || !/(^|\/)\.[^/]*\.tmp(\/|$)/.test(path))).toEqual([]);
  });
});

// A run is stopped at each of its phases.
import { readdirSync } from "node:fs";
import { join as joinPath } from "node:path";
import { describe, expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { defines, execute, fixture } from "../support/command.ts";
import { commandOf, expectUntouched, INPUT, outputOf, PROGRAMS, preload, site } from "./support.ts";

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
/** A pass that writes no rows gives no sign of life, so the command signals itself at its first spill. */
const SPILLING = { env: preload("at-spill.cjs") };
const joining = (strategy, key = "value") => [
  "join",
  "in",
  "in",
  "--on",
  key,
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
  "a job maps": [
    ["run", fixture("unruly"), "in", "out", "--overwrite", ...defines({ case: "prints" })],
    printed,
    { files: { in: "spin" } },
  ],
  "a job reduces": [stalling("reduce"), printed],
  "a join copies its input": [PROGRAMS.join("-"), fed],
  "a join validates": [[...PROGRAMS.join(), "--validate", "1:1"], undefined, SPILLING],
  "a join rehearses": [[...PROGRAMS.join(), "--max-rows", "1000000"], undefined, SPILLING],
  "a join maps": [joining("broadcast"), unread],
  "a join reduces": [joining("hash"), unread],
  // Only the last stage writes rows.
  "a join sorts its rows": [[...joining("hash", "id"), "--order", "left"], unread],
};

async function stop(phase, signal) {
  const [args, when, { files, env } = {}] = PHASES[phase];
  const folder = site(files);
  const onStart = (child) => when?.(child, () => child.kill(signal));
  const result = await execute(folder, commandOf(args), { input: null, env: { ...env, SIGNAL: signal }, onStart });
  // A join that multiplies its rows warns of that, and the spinning mapper prints its line.
  const stderr = result.stderr.replace(/^mrjoin: warning: .*\n.* repeats on both sides .*\n|^err spin\n/, "");
  expect([result.signal, stderr]).toEqual([signal, ""]);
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

const STAGES = [
  ["the rehearsal", "map check reduce"],
  ["the join", "map reduce sort"],
].flatMap(([pass, stages]) => stages.split(" ").map((stage) => [stage, pass]));

test.for(STAGES)("a join that is aborted in the %s stage of %s starts no other", async (step) => {
  const folder = site();
  const [input, output, tempDir] = ["in", "out/part-r-00000", "tmp"].map((name) => joinPath(folder, name));
  const expected = STAGES.slice(0, STAGES.indexOf(step) + 1).map(([stage]) => stage);
  const [controller, reason, seen] = [new AbortController(), new Error("enough"), []];
  function onProgress({ stage }) {
    // A microtask later, the stage's tasks have begun.
    if (stage !== seen.at(-1) && seen.push(stage) === expected.length) queueMicrotask(() => controller.abort(reason));
  }
  const passes = { validate: "1:1", maxRows: 1e6, strategy: "hash", order: "left" };
  const control = { threads: 2, sizes: { split: 50_000 }, signal: controller.signal, onProgress };
  await expect(join(input, input, { on: "id", output, tempDir, ...passes, ...control })).rejects.toBe(reason);
  expect(seen).toEqual(expected);
  expectUntouched(folder);
});

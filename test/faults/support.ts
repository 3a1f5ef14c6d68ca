// A job and a join that both spill and use two threads, so that each fault can be tried on either.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { lines } from "../join/support.ts";
import { CLI, CRAMPED, defines, execute, WORD_COUNT } from "../support/command.ts";
import { ROOT, scratch } from "../support/files.ts";

export const ROWS = 30_000;
export const INPUT = `id,value\n${lines(ROWS, (at) => `${at},${"x".repeat(20)}`)}`;

/** Each gives the arguments that read `input` and replace `out`. */
export const PROGRAMS = {
  job: (input = "in", out = "out") => ["run", WORD_COUNT, input, out, "--overwrite", ...defines(CRAMPED)],
  join: (input = "in", out = "out") => [
    "join",
    input,
    "in",
    "--on",
    "id",
    "--strategy",
    "hash",
    "-o",
    `${out}/`,
    "--overwrite",
  ],
};
export const KINDS = Object.keys(PROGRAMS);

export const commandOf = (args) => [process.execPath, CLI, ...args, "-q", "--threads", "2", "--temp-dir", "tmp"];

const EARLIER = { "out/_SUCCESS": "", "out/part-r-00000": "earlier\n", "tmp/.keep": "" };

/** A folder with an input, an earlier output, and a place for spill files. */
export const site = (files = {}) => scratch({ in: INPUT, ...EARLIER, ...files });

/** Runs a shell script in which `"$@"` is the command. */
export const inShell = (folder, script, args, wrapper = []) =>
  execute(folder, [...wrapper, "bash", "-c", script, "bash", ...commandOf(args)]);

/** The environment in which Node first loads a file of this folder. */
export const preload = (name) => ({ NODE_OPTIONS: `-r ${JSON.stringify(join(ROOT, "test/faults", name))}` });

export const canRun = (...command) => spawnSync(command[0], command.slice(1)).status === 0;

const pathsIn = (folder) => readdirSync(folder, { recursive: true });

export const outputOf = (folder) => readFileSync(join(folder, "out/part-r-00000"), "utf8");

export function expectNoLitter(folder) {
  expect(pathsIn(folder).filter((path) => /\.tmp\b|mrjoin-/.test(path))).toEqual([]);
}

export function expectUntouched(folder) {
  expect([outputOf(folder), statSync(join(folder, "out/_SUCCESS")).size]).toEqual(["earlier\n", 0]);
  expectNoLitter(folder);
}

/** The run said why it failed in one line, and left no trace. */
export function expectRefusal(folder, { code, stderr }, message) {
  expect(stderr).toMatch(/^mrjoin: .*\n$/);
  expect(stderr).toMatch(message);
  expect(code).toBe(1);
  expectUntouched(folder);
}

/** Both programs write a line for each line of the input. */
export function expectSuccess(folder, { code, stderr }) {
  expect([code, stderr]).toEqual([0, ""]);
  expect(new Set(outputOf(folder).trimEnd().split("\n")).size).toBe(ROWS + 1);
  expectNoLitter(folder);
}

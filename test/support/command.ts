import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ROOT, readFolder } from "./files.ts";

export const CLI = join(ROOT, "dist/cli.cjs");
export const WORD_COUNT = join(ROOT, "examples/word-count/word-count.ts");

export function fixture(name) {
  return join(ROOT, "test/jobs", `${name}.ts`);
}

/** Listens rather than reads, so that a test can listen too. */
async function collect(stream) {
  let text = "";
  await once(
    stream.setEncoding("utf8").on("data", (chunk) => {
      text += chunk;
    }),
    "close",
  );
  return text;
}

/** Runs a program in `cwd` to its end. `onStart` gets the process, and may write to it if `input` is null. */
export async function execute(cwd, [program, ...args], { input = "", env = {}, onStart = () => {} } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  // A program may end without reading its input.
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  onTestFinished(() => child.kill("SIGKILL"));
  onStart(child);
  const [stdout, stderr, [code, signal]] = await Promise.all([
    collect(child.stdout),
    collect(child.stderr),
    once(child, "close"),
  ]);
  return { code, signal, stdout, stderr };
}

/** Runs the built command in `cwd`. */
export function mrjoin(cwd, args, options) {
  return execute(cwd, [process.execPath, CLI, ...args], options);
}

/** `-D` options for each setting. */
export function defines(settings) {
  return Object.entries(settings).flatMap(([name, value]) => ["-D", `${name}=${value}`]);
}

/** Settings under which a few kilobytes make many splits, spills and merge passes. */
export const CRAMPED = {
  "mapreduce.input.fileinputformat.split.maxsize": "100K",
  "mapreduce.task.io.sort.mb": 0.02,
  "mapreduce.task.io.sort.factor": 3,
};

/** Runs a job whose last argument is its output, and adds that folder's `files` to the result, if it exists. */
export async function runJob(cwd, job, inputs, options = []) {
  const result = await mrjoin(cwd, ["run", job, ...inputs, "out", ...options]);
  return { ...result, files: existsSync(join(cwd, "out")) ? readFolder(cwd, "out") : undefined };
}

/** The command, made to end its standard error with what `peakMegabytes` reads. Linux only. */
export const MEASURED = [process.execPath, "-r", join(ROOT, "test/support/peak.cjs"), CLI];
export const peakMegabytes = (stderr) => /VmHWM:\s*(\d+)/.exec(stderr)[1] / 1024;

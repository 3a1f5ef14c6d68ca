// A worker is lost. Those that a job's tasks lose are in engine/.
import { join as joinPath } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { EnvironmentError, join } from "../../dist/index.js";
import { lines } from "../join/support.ts";
import { execute, fixture } from "../support/command.ts";
import { commandOf, expectRefusal, expectUntouched, preload, ROWS, site } from "./support.ts";

test.for([0, 1])("a worker that dies in stage %i fails the join", async (fatal) => {
  const folder = site();
  const [input, output] = ["in", "out/part-r-00000"].map((name) => joinPath(folder, name));
  const workers = [];
  const note = (worker) => workers.push(worker);
  process.on("worker", note);
  onTestFinished(() => process.off("worker", note));
  const stages = new Set();
  // Node announces a worker on the next tick. Once it is known there is no waiting, or it might finish the last stage.
  const kill = () => (workers[0] ? workers[0].terminate() : process.nextTick(() => workers[0].terminate()));
  const onProgress = ({ stage }) => stages.add(stage).size > fatal && kill();
  const options = { on: "id", strategy: "hash", threads: 2, sizes: { split: 50_000 }, output, onProgress };
  const error = await join(input, input, options).catch((error) => error);
  expect(error).toBeInstanceOf(EnvironmentError);
  expect(error.message).toMatch(/a thread of the \w+ stage ended early/);
  expectUntouched(folder);
});

test("a worker that fills its heap before its first task fails the job", async () => {
  const folder = site();
  const args = ["run", fixture("unruly"), "in", "out", "--overwrite", "--memory", "128M", "-D", "case=hogs-early"];
  expectRefusal(folder, await execute(folder, commandOf(args)), /ran out of memory; raise --memory/);
});

test.for(["map", "reduce", "sort"])("a worker that fills its heap in a %s task fails the join", async (stage) => {
  // Enough input to be worth a second thread.
  const folder = site({ in: `id,value\n${lines(ROWS, (at) => `${at},${"x".repeat(500)}`)}` });
  // Under --memory, the command would clear the flag that makes the heap small.
  const args = [..."join in in --on id --strategy hash --order left -o".split(" "), "out/part-r-00000"];
  const result = await execute(folder, commandOf(args), { env: { ...preload("leaks.cjs"), STAGE: stage } });
  expectRefusal(folder, result, new RegExp(`a thread of the ${stage} stage ended early: .*out of memory`));
});

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import {
  Configuration,
  DataError,
  FileInputFormat,
  Job,
  JobDriver,
  JobError,
  loadJob,
  loadJobs,
  Mapper,
  Reducer,
  TaskCounter,
  Text,
  UsageError,
} from "mrjoin";
import { expect, onTestFinished, test, vi } from "vitest";
import { PAIRS } from "../jobs/suite.ts";
import { execute, fixture, WORD_COUNT } from "../support/command.ts";
import { linesOf, ROOT, readFolder, scratch } from "../support/files.ts";

function paths(text) {
  const folder = scratch({ in: text });
  return { folder, args: [join(folder, "in"), join(folder, "out")] };
}

test("a script loads a job, changes its settings, and reads its counters", async () => {
  const { folder, args } = paths("a b a");
  const job = await loadJob(pathToFileURL(WORD_COUNT), args);
  job.setNumReduceTasks(2).getConfiguration().set("mapreduce.output.textoutputformat.separator", "=");
  const stages = [];
  expect(await job.waitForCompletion({ onProgress: (progress) => stages.push(progress) })).toBe(true);
  expect(readFolder(folder, "out")).toEqual({ _SUCCESS: "", "part-r-00000": "a=2\n", "part-r-00001": "b=1\n" });
  expect(job.getCounters().findCounter(TaskCounter.MAP_OUTPUT_RECORDS).getValue()).toBe(3);
  expect(stages.at(0)).toEqual({ stage: "map", done: 0, total: 1 });
  expect(stages.at(-1)).toEqual({ stage: "reduce", done: 2, total: 2 });
});

test("a loaded job refuses a change that other threads would not see", async () => {
  const job = await loadJob(WORD_COUNT, paths("").args);
  expect(() => job.setMapperClass(Mapper)).toThrow(/other threads build this job from/);
});

test.for([
  ["an instance", new Mapper(), /a class that extends Mapper is needed, not an object/],
  ["nothing", undefined, /not undefined/],
  ["a reducer", Reducer, /not Reducer/],
  [
    "a generator",
    class Yielding extends Mapper {
      *map(key, value) {
        yield [key, value];
      }
    },
    /Yielding.map\(\) is a generator/,
  ],
])("%s is refused as a mapper", ([, mapper, message]) => {
  expect(() => new Job().setMapperClass(mapper)).toThrow(message);
});

test("a chain is loaded with loadJobs", async () => {
  const { folder, args } = paths("b a b");
  await expect(loadJob(fixture("chain"), args)).rejects.toThrow(UsageError);
  for (const job of await loadJobs(fixture("chain"), args)) await job.waitForCompletion();
  expect(linesOf(readFolder(folder, "out"))).toEqual(["1\ta", "2\tb"]);
});

test("errors keep their class and their cause across threads", async () => {
  const failure = async (...load) => (await loadJob(...load)).waitForCompletion().catch((error) => error);
  const thrown = await failure(fixture("traps"), paths(PAIRS).args, new Configuration({ case: "mapper-throws" }));
  expect(thrown).toBeInstanceOf(JobError);
  expect(thrown.cause).toMatchObject({ name: "RangeError", message: "no b2 here" });
  const { args } = paths(Buffer.from("a\nb\né", "latin1"));
  const misread = await failure(WORD_COUNT, args);
  expect(misread).toBeInstanceOf(DataError);
  expect(misread).toMatchObject({ file: args[0], line: 3 });
});

test("an abort rejects with its reason, and leaves nothing", async () => {
  const { folder, args } = paths("a");
  const controller = new AbortController();
  const onProgress = ({ stage }) => stage === "reduce" && controller.abort("enough");
  await expect(
    (await loadJob(WORD_COUNT, args)).waitForCompletion({ signal: controller.signal, onProgress }),
  ).rejects.toBe("enough");
  expect(readdirSync(folder)).toEqual(["in"]);
});

test("a job built inline runs, says that it has one thread, and lets the script end", async () => {
  const script = `import * as m from ${JSON.stringify(pathToFileURL(join(ROOT, "dist/index.js")))};
    const job = new m.Job().setOutputKeyClass(m.LongWritable).setOutputValueClass(m.Text);
    m.FileInputFormat.addInputPath(job, "in");
    m.FileOutputFormat.setOutputPath(job, "out");
    await job.waitForCompletion();`;
  const folder = scratch({ in: "ab\nc", "script.mjs": script });
  expect(await execute(folder, [process.execPath, "script.mjs"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("runs on one thread"),
  });
  expect(linesOf(readFolder(folder, "out"))).toEqual(["0\tab", "3\tc"]);
});

test("the library leaves its host's V8 flags, source maps and heap alone", async () => {
  const script = `import module from "node:module";
    import v8 from "node:v8";
    const state = () => JSON.stringify([v8.cachedDataVersionTag(), module.getSourceMapsSupport()]);
    const before = state();
    v8.setFlagsFromString = globalThis.gc = (what) => console.log("calls V8:", what);
    module.syncBuiltinESMExports();
    const { join, loadJob } = await import(${JSON.stringify(pathToFileURL(join(ROOT, "dist/index.js")))});
    await join("in", "in", { on: "k", validate: "1:1", maxRows: 1, output: "out.csv" });
    await (await loadJob(${JSON.stringify(WORD_COUNT)}, ["in", "out"])).waitForCompletion();
    console.log(state() === before);`;
  const folder = scratch({ in: "k\n1\n", "script.mjs": script });
  expect(await execute(folder, [process.execPath, "script.mjs"])).toMatchObject({ code: 0, stdout: "true\n" });
});

test("a Text that a mapper is given is deeply equal to a new one, whatever was read before", async () => {
  class EqualityMapper extends Mapper {
    map(_offset, line, context) {
      context.write(isDeepStrictEqual(line, new Text("a")), null);
    }
  }
  const job = new Job().setMapperClass(EqualityMapper).setNumReduceTasks(0);
  FileInputFormat.addInputPath(job, "in");
  const { output } = await new JobDriver(job).withInput("in", "a\n".repeat(2000)).run();
  expect(output).toEqual(Array(2000).fill("true"));
});

test("the job driver runs under a test runner's fake timers", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const job = new Job().setNumReduceTasks(0);
  FileInputFormat.addInputPath(job, "in");
  expect((await new JobDriver(job).withInput("in", "a").run()).output).toEqual(["0\ta"]);
});

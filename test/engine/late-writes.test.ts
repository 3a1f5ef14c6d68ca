import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Configuration, JobDriver, MapDriver, Mapper } from "mrjoin";
import { expect, test } from "vitest";
import late from "../jobs/late.ts";
import { defines, execute, fixture, runJob } from "../support/command.ts";
import { ROOT, scratch } from "../support/files.ts";

const TOO_LATE = "Late wrote a record after its task had ended";

const drive = (settings) =>
  new JobDriver(late(["in", "out"], new Configuration(settings))).withInput("in", "a 1").run();
const command = (settings, options = []) =>
  runJob(scratch({ in: "a 1\nb 2\n" }), fixture("late"), ["in"], [...defines(settings), ...options]);

test.for([
  ...["mapper.setup", "mapper.cleanup", "combiner.reduce", "reducer.reduce", "reducer.cleanup"].map((method) => ({
    method,
  })),
  ...["timer", "interval", "chain", "process", "crypto", "zlib"].map((through) => ({ through })),
  { action: "named" },
])("a late write fails the job: %o", async (settings) => {
  await expect(drive(settings)).rejects.toThrow(TOO_LATE);
});

test.for(["idle-timer", "cleared-timer", "unreferenced-timer", "failed-zlib", "synchronous"])(
  "%s is harmless",
  async (through) => {
    expect((await drive({ through })).output).toEqual(["a\t1"]);
  },
);

test("a late count is kept", async () => {
  const { counters } = await drive({ method: "reducer.cleanup", action: "count" });
  expect(counters.findCounter("Late", "Calls").getValue()).toBe(1);
});

test("a job does not wait for the timers of its caller, or fail with another job", async () => {
  const timer = setTimeout(() => {}, 600_000);
  const results = await Promise.allSettled([drive({}), drive({ through: "idle-timer" })]);
  clearTimeout(timer);
  expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});

test("MapDriver fails on a late write", async () => {
  class Late extends Mapper {
    map = (key, value, context) => void setTimeout(() => context.write(key, value), 20);
  }
  await expect(new MapDriver(Late).withInput(1, 2).run()).rejects.toThrow(TOO_LATE);
});

test("on threads, the message leads to the line of the write", async () => {
  const result = await command({ "mapred.max.split.size": 4 }, ["--threads", "1"]);
  expect(result.stderr).toMatch(new RegExp(`^mrjoin: ${TOO_LATE}.*\n +at .*late\\.ts:\\d+`));
  expect(result).toMatchObject({ code: 1, files: undefined });
});

test("a timer that is too far off to wait for fails the job", async () => {
  const result = await command({ through: "long-timer" });
  expect(result.stderr).toMatch(/Late started a timer that was still pending .* unref\(\)/);
  expect(result).toMatchObject({ code: 1, files: undefined });
});

test.for([
  ["timer", TOO_LATE],
  ["rejection", "a promise that Late did not await failed: unheard"],
])("an inline job's late %s rejects, and leaves its process running", async ([through, message]) => {
  const urlOf = (path) => JSON.stringify(pathToFileURL(path));
  const script = `
    import { Configuration } from ${urlOf(join(ROOT, "dist/index.js"))};
    import late from ${urlOf(fixture("late"))};
    const job = late(["in", "out"], new Configuration({ through: "${through}" }));
    await job.waitForCompletion().catch((error) => console.log(error.message));`;
  const folder = scratch({ in: "a 1", "script.mjs": script });
  const result = await execute(folder, [process.execPath, "script.mjs"]);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining(message) });
  expect(readdirSync(folder)).toEqual(["in", "script.mjs"]);
});

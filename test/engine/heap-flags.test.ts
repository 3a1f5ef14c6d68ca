// V8's flags for the size of the heap override the limits of worker threads.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { execute, fixture, mrjoin } from "../support/command.ts";
import { ROOT, readFolder, scratch } from "../support/files.ts";

/** The heap limit that a mapper has, in megabytes. */
async function heapUnder(NODE_OPTIONS, options) {
  const folder = scratch({ in: "a\n" });
  const result = await mrjoin(folder, ["run", fixture("heap-size"), "in", "out", ...options], {
    env: { NODE_OPTIONS },
  });
  expect(result.code, result.stderr).toBe(0);
  return Number.parseInt(readFolder(folder, "out")["part-r-00000"], 10);
}

test.for([
  ["--max-old-space-size=4096", "--memory 128M"],
  ["--max-old-space-size-percentage=50", "--memory 128M"],
  ["--max-semi-space-size=128", "--memory 128M"],
  ["--max-old-space-size=4096", "-D own.memory=128M"],
])("under %s, the command sizes a task's heap by %s", async ([flag, limit]) => {
  expect(await heapUnder(flag, limit.split(" "))).toBe(24);
});

test("the library refuses a limit that its host's flags override, and runs without one", async () => {
  const script = `
    import { Configuration, loadJob } from "${pathToFileURL(join(ROOT, "dist/index.js"))}";
    const conf = new Configuration(JSON.parse(process.argv[2]));
    await (await loadJob(process.argv[1], ["in", "out"], conf)).waitForCompletion();`;
  const run = (settings) =>
    execute(scratch({ in: "a\n" }), [
      process.execPath,
      ...["--max-old-space-size=4096", "--input-type=module", "-e", script],
      ...[fixture("heap-size"), JSON.stringify(settings)],
    ]);
  expect((await run({ "mrjoin.memory": "256M" })).stderr).toMatch(/limit cannot hold; start Node without --max-old/);
  expect((await run({})).code).toBe(0);
});

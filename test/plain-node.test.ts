// The source and the examples use erasable syntax only, so Node runs them with no loader.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { execute, runJob, WORD_COUNT } from "./support/command.ts";
import { linesOf, ROOT, readFolder, scratch } from "./support/files.ts";

test("node runs a job from the command's source, on worker threads", async () => {
  const folder = scratch({ in: "b a b" });
  const result = await execute(folder, [
    process.execPath,
    join(ROOT, "src/cli/main.ts"),
    "run",
    WORD_COUNT,
    "in",
    "out",
    "-q",
  ]);
  expect(result).toMatchObject({ code: 0, stderr: "" });
  expect(linesOf(readFolder(folder, "out"))).toEqual(["a\t1", "b\t2"]);
});

test("node --test runs a unit test of an example", async () => {
  const url = (path) => JSON.stringify(pathToFileURL(join(ROOT, path)));
  const folder = scratch({
    "join.test.mts": `import assert from "node:assert/strict";
      import { test } from "node:test";
      import { Configuration, JobDriver } from ${url("dist/index.js")};
      import build from ${url("examples/cities/scalable-join.ts")};
      test("joins", async () => {
        const driver = new JobDriver(build(["cities", "regions", "out"], new Configuration()));
        driver.withInput("cities", "Country,City,AccentCity,Region,Population,Latitude,Longitude\\nde,ulm,Ulm,01,,0,0");
        const { output } = await driver.withInput("regions", "DE,01,Baden").run();
        assert.deepEqual(output, ["Ulm\\tBaden"]);
      });`,
  });
  const { code, stdout } = await execute(folder, [process.execPath, "--test", "--test-reporter=tap", "join.test.mts"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("# pass 1\n")]);
});

test("a user's job may still use syntax that is not erasable", async () => {
  const job = `import { FileInputFormat, FileOutputFormat, Job, Mapper } from "mrjoin";
    enum Case { Upper }
    class Shout extends Mapper {
      constructor(private readonly mode = Case.Upper) { super(); }
      map(_offset, line, context) { context.write(Case[this.mode], line); }
    }
    export default ([input, output]) => {
      const job = new Job().setMapperClass(Shout).setNumReduceTasks(0);
      FileInputFormat.addInputPath(job, input);
      FileOutputFormat.setOutputPath(job, output);
      return job;
    };`;
  const { files } = await runJob(scratch({ "job.ts": job, in: "a" }), "job.ts", ["in"]);
  expect(linesOf(files)).toEqual(["Upper\ta"]);
});

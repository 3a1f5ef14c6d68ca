import * as fc from "fast-check";
import { FileInputFormat, Job, JobDriver, KeyValueTextInputFormat, Text } from "mrjoin";
import { expect, test } from "vitest";

test("values keep their order, whenever they stop being all the same", async () => {
  const value = fc.constantFrom("", "1", "2", "x".repeat(16), `${"x".repeat(15)}y`, "x".repeat(17), "x".repeat(200));
  const run = fc.tuple(value, fc.nat(1500));
  const property = fc.property(fc.array(run, { minLength: 1, maxLength: 3 }), async (runs) => {
    const values = runs.flatMap(([text, count]) => Array(count).fill(text));
    const records = values.map((text, at) => [`k${(at * at) % 37}`, text]);
    const linesOf = (pairs) => pairs.map((pair) => pair.join("\t"));
    const job = new Job()
      .setInputFormatClass(KeyValueTextInputFormat)
      .setOutputKeyClass(Text)
      .setOutputValueClass(Text);
    FileInputFormat.addInputPath(job, "in");
    const { output } = await new JobDriver(job).withInput("in", linesOf(records).join("\n")).run();
    expect(output).toEqual(linesOf(records.sort(([a], [b]) => Text.compare(a, b))));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

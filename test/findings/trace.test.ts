import { expect, test } from "vitest";
import { lines } from "../join/support.ts";
import { CRAMPED, defines, runJob, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";

test("--trace follows records through map, sort and reduce", async () => {
  const { stderr, files } = await runJob(
    scratch({ in: "b a\nb\n" }),
    WORD_COUNT,
    ["in"],
    ["--trace", "-q", "--reducers", "2"],
  );
  expect(stderr).toBe(`Map: what each mapper wrote
  WordMapper on in
    map "b a"
      wrote "b"  "1"  -> partition 1
      wrote "a"  "1"  -> partition 0
    map "b"
      wrote "b"  "1"  -> partition 1

Sort: the order in each partition, after the combiner
  partition 0
    "a"  "1"
  partition 1
    "b"  "2"

Reduce: the groups that each reducer saw
  SumReducer on partition 0
    reduce "a"  ["1"]
      wrote "a"  "1"
  SumReducer on partition 1
    reduce "b"  ["2"]
      wrote "b"  "2"

`);
  expect(files["part-r-00001"]).toBe("b\t2\n");
});

test("a large input's trace is short, says so, and changes neither with threads nor the output", async () => {
  const input = { in: lines(30_000, (at) => `w${at % 700} w${at % 13} common`) };
  const run = (...options) =>
    runJob(scratch(input), WORD_COUNT, ["in"], ["-q", "--reducers", "12", ...defines(CRAMPED), ...options]);
  const [plain, one, two] = [
    await run(),
    await run("--trace", "--threads", "1"),
    await run("--trace", "--threads", "2"),
  ];
  expect(two).toEqual(one);
  expect(one.files).toEqual(plain.files);
  expect(one.stderr.match(/^ {4}map /gm)).toHaveLength(20);
  expect(one.stderr.match(/^ {4}reduce /gm)).toHaveLength(8 * 20);
  expect(one.stderr.match(/later calls are not shown/g)).toHaveLength(1 + 8);
  expect(one.stderr).toContain("(8 of 12 partitions)");
});

const LAZY_JOB = `
import { FileInputFormat, FileOutputFormat, Job, Mapper, Reducer, Text } from "mrjoin";
class Each extends Mapper {
  map(_, line, context) {
    if (line.get() === "bad") throw new Error("no good");
    context.write(new Text("k"), line);
  }
  cleanup(context) { context.write(new Text("z"), new Text("end")); }
}
class Lazy extends Reducer { reduce() {} }
export default ([input, output], conf) => {
  const job = Job.getInstance(conf, "lazy").setOutputKeyClass(Text).setOutputValueClass(Text);
  FileInputFormat.addInputPath(job, input);
  FileOutputFormat.setOutputPath(job, output);
  return job.setMapperClass(Each).setReducerClass(Lazy);
};`;
const traceLazy = (input) => runJob(scratch({ "job.js": LAZY_JOB, in: input }), "job.js", ["in"], ["--trace", "-q"]);

test("it shows what cleanup() wrote, values that the reducer passed over, and control characters as text", async () => {
  const { stderr } = await traceLazy(`\x1b[2J\n${lines(14, () => "v")}`);
  expect(stderr).toContain('cleanup()\n      wrote "z"  "end"');
  expect(stderr).toContain(`reduce "k"  ["\\u001b[2J", ${'"v", '.repeat(11)}... and 3 more records]`);
  expect(stderr).not.toContain("\x1b");
});

test("it shows what led up to a failure", async () => {
  const { code, stderr } = await traceLazy("fine\nbad\n");
  expect(code).toBe(1);
  expect(stderr).toMatch(/map "fine"\n.*\n {4}map "bad"\n\nmrjoin: in:2: Each.map\(\) failed: no good/);
});

import { Configuration, JobDriver, KeyValueTextInputFormat, loadJob, Mapper, TextOutputFormat } from "mrjoin";
import { expect, test } from "vitest";
import { textJob } from "../jobs/text-job.ts";
import { defines, fixture, mrjoin, runJob, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";

const newJob = (settings) => textJob(["in", "out"], new Configuration(settings));
const outputOf = async (job, input = "a 1") => (await new JobDriver(job).withInput("in", input).run()).output;

test.for([
  ["mrjoin.memroy", "1G", "did you mean mrjoin.memory?"],
  ["mrjoin.reducers", 2, "did you mean mapreduce.job.reduces?"],
  ["mapreduce.job.reducers", 2, "did you mean mapreduce.job.reduces?"],
  ["mapred.reduce.task", 2, "did you mean mapreduce.job.reduces?"],
  ["mapreduce.textoutputformat.separator", ",", "did you mean mapreduce.output.textoutputformat.separator?"],
  ["mapred.output.dir", "other", "(formerly mapred.output.dir) is not supported"],
  ["textinputformat.record.delimiter", "|", "a record is a line"],
  ["mapred.text.key.comparator.options", "-k2,2nr", "setSortComparatorClass"],
  ["mapreduce.partition.keypartitioner.options", "-k1,1", "setPartitionerClass"],
  ["mapreduce.job.combine.class", "Sum", "setCombinerClass"],
  ["mapred.input.dir", "more", "addInputPath"],
  ["mapred.data.field.separator", ",", "pick the fields"],
  ["mapreduce.input.fileinputformat.input.dir.recursive", false, "always read"],
  ["mapreduce.map.failures.maxpercent", 5, "catch the error"],
])("%s=%s is refused", async ([name, value, message]) => {
  await expect(outputOf(newJob({ [name]: value }))).rejects.toThrow(message);
});

test("settings that change nothing in the output are accepted", async () => {
  const job = newJob({
    "mapred.map.tasks": 4,
    "mapreduce.job.maps": 4,
    "mapreduce.map.output.compress": true,
    "mapreduce.map.memory.mb": 2048,
    "mapred.output.compress": false,
    "mapred.input.dir.recursive": true,
    "mrjoin.client.scan.size": "1M",
    "my.own.setting": 1,
  });
  expect(await outputOf(job)).toEqual(["a\t1"]);
});

test("an old name and its new one are one setting", () => {
  const job = newJob({ "mapred.reduce.tasks": 3, "mapred.job.name": "old" });
  expect(job.getNumReduceTasks()).toBe(3);
  expect(job.setNumReduceTasks(2).getConfiguration().get("mapred.reduce.tasks")).toBe("2");
});

test("formats obey the separators, unless they have their own", async () => {
  const job = newJob({ "key.value.separator.in.input.line": ",", "mapred.textoutputformat.separator": "=" });
  job.setInputFormatClass(KeyValueTextInputFormat).setMapperClass(Mapper).setOutputFormatClass(TextOutputFormat);
  expect(await outputOf(job, "a,b;c")).toEqual(["a=b;c"]);
  job.setInputFormatClass(new KeyValueTextInputFormat({ separator: ";" }));
  expect(await outputOf(job.setOutputFormatClass(new TextOutputFormat({ separator: ":" })), "a,b;c")).toEqual([
    "a,b:c",
  ]);
});

test("the least size of a split wins over the largest", async () => {
  const partsWith = async (settings) => {
    const options = defines({ case: "map-only", "mapred.max.split.size": 4, ...settings });
    const { files } = await runJob(scratch({ in: "a 1\nb 2\nc 3\nd 4\n" }), fixture("features"), ["in"], options);
    return Object.keys(files).length - 1;
  };
  expect(await partsWith({ "mapred.min.split.size": 0 })).toBe(4);
  expect(await partsWith({ "mapred.min.split.size": "9223372036854775807" })).toBe(1);
});

test("a setting that a script makes after loading the job is checked too", async () => {
  const job = await loadJob(WORD_COUNT, ["in", "out"]);
  job.getConfiguration().set("mrjoin.thread", 1);
  await expect(job.waitForCompletion()).rejects.toThrow("did you mean mrjoin.threads?");
});

test.for(["conf", "job.getConfiguration()"])("a task cannot change %s, which its thread shares", async (shared) => {
  const module = `import { FileInputFormat, FileOutputFormat, Job, Mapper } from "mrjoin";
    export default ([input, output], conf) => {
      const job = Job.getInstance(conf).setNumReduceTasks(0);
      job.setMapperClass(class extends Mapper { map() { ${shared}.set("seen", "yes"); } });
      FileInputFormat.addInputPath(job, input);
      FileOutputFormat.setOutputPath(job, output);
      return job;
    };`;
  const { code, stderr } = await mrjoin(scratch({ "job.mjs": module, in: "a\n" }), ["run", "job.mjs", "in", "out"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("use context.getConfiguration()")]);
});

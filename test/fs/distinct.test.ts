// No output is another output, an input or a job's source, under any name, and each input file is read once.
import { createReadStream, createWriteStream, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { join as joinFiles, loadJob } from "../../dist/index.js";
import { CLI, execute } from "../support/command.ts";
import { scratch } from "../support/files.ts";

/** A chain of jobs that copy lines, each given as `INPUT+INPUT:OUTPUT`. */
const JOB = `import { FileInputFormat, FileOutputFormat, Job, MultipleInputs, TextInputFormat } from "mrjoin";
import { Copy } from "./lib/copy.mjs";
import "installed";
export default (steps, conf) => steps.map((step) => {
  const [, inputs, output] = /^(.*?):(.*)$/.exec(step);
  const job = Job.getInstance(conf, step).setMapperClass(Copy);
  job.setNumReduceTasks(0);
  for (const input of inputs.split("+")) {
    if (conf.get("apart")) MultipleInputs.addInputPath(job, input, TextInputFormat, class extends Copy {});
    else FileInputFormat.addInputPath(job, input);
  }
  if (conf.get("cache")) job.addCacheFile(conf.get("cache"));
  FileOutputFormat.setOutputPath(job, output);
  return job;
});`;
const FILES = {
  l: "k,a\n1,x\n",
  r: "k,b\n1,p\n2,q\n",
  "d/one": "1\n",
  "d/sub/two": "2\n",
  "old/part-r-00000": "earlier\n",
  "old/_SUCCESS": "",
  "job.mjs": JOB,
  "lib/copy.mjs": `import { Mapper, NullWritable } from "mrjoin"; import "./data.json" with { type: "json" };
    export class Copy extends Mapper { map(_, line, context) { context.write(NullWritable.get(), line); } }`,
  "lib/data.json": "{}",
  "node_modules/installed/index.js": "",
};
const JOINED = "k,a,b\n1,x,p\n";

/** Runs a shell script in which `join` joins l with r, and `run` runs the chain. */
async function shell(script) {
  const folder = scratch(FILES);
  const functions = `mrjoin() { "$NODE" "$CLI" "$@"; }; join() { mrjoin join l r --on k "$@"; }; run() { mrjoin run job.mjs -q "$@"; }`;
  const result = await execute(folder, ["bash", "-c", `${functions}; ${script}`], {
    env: { NODE: process.execPath, CLI },
  });
  return { ...result, folder, read: (name) => readFileSync(join(folder, name), "utf8") };
}

test.for([
  ["join --unmatched-right x >x", "two outputs go to standard output, which is also x"],
  ["join --stats /dev/stdout", "two outputs go to standard output"],
  ["ln -s /dev/stdout x; join --stats x", "two outputs go to standard output"],
  ["join --stats /dev/fd/3 >x 3>x", "two outputs go to"],
  ["join >>l", "standard output goes to the input l"],
  ["join -o x 2>x || { cat x >&2; exit 2; }", "which is also standard error"],
  ["touch x; ln x y; join -o x --stats y", "two outputs go to x"],
  ["ln -s x y; join -o x --report y", "two outputs go to x"],
  ["mkfifo x; join -o x --stats x", "two outputs go to x"],
  ["join -o x --bad-rows file://$PWD/%78", "two outputs go to x"],
  ["ln l x; join -o x", "would replace the input l"],
  ["ln -s . x; join --unmatched-left x/r", "would replace the input r"],
  ["mrjoin join - r --on k -o l <l", "would replace the input standard input"],
  ["join -o old/ --overwrite --stats old/part-r-00000", "keep them apart"],
  ["mrjoin join - r --on 1 --no-header -o old/ --overwrite <old/part-r-00000", "would replace the input standard"],
  ["run --overwrite -- -:old <old/part-r-00000", "would replace the input standard input"],
  ["join -o old/ --overwrite --stats - >>old/part-r-00000", "keep them apart"],
  ["join -o my_fs://bucket/new/", '"my_fs://" are not supported'],
  ["join -o new/ --unmatched-right new/lost/", "keep them apart"],
  ["run l:new --report job.mjs", "would replace the input"],
  ["run l:new --report lib/copy.mjs", "would replace the input"],
  ["run l:new --report lib/data.json", "would replace the input"],
  ["run l:new --report node_modules/installed/index.js", "would replace the input"],
  ["ln job.mjs x; run l:new --report x", "would replace the input"],
  ["run 'd/*:new' --report d/one", "would replace the input d/one"],
  ["run --report l -- -:new <l", "would replace the input standard input"],
  ["run l:new -D 'cache=d/o*' --report d/one", "would replace the input d/one"],
  ["run l:old --overwrite -D 'cache=o*/part-*'", "would replace the input old/part-r-00000"],
  ["run l:new --report new/report.html", "would be in or replace new"],
  ["run l:new --report x >x", "which is also standard output"],
  ["run l:new >>l", "standard output goes to the input l"],
  ["run l:new r:new --overwrite", 'the job "r:new" would replace new'],
  ["run old:new new:old --overwrite", "would replace the input old/part-r-00000"],
  ["join -o s3://bucket/new", '"s3://" are not supported'],
  ["join -o s3a:/bucket/new/", '"s3a://" are not supported'],
  ["join --stats gs://bucket/new", '"gs://" are not supported'],
  ["join --temp-dir s3://bucket/tmp", "must be on this machine"],
  ["run l:s3://bucket/new", '"s3://" are not supported'],
  ["run l:new -D cache=s3://bucket/x", '"s3://" are not supported'],
  ["run l:new --report s3://bucket/x", '"s3://" are not supported'],
])("%s is refused", async ([script, message]) => {
  const { code, stderr, folder, read } = await shell(script);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  for (const [name, text] of Object.entries(FILES)) expect(read(name)).toBe(text);
  expect(readdirSync(folder).filter((name) => /new|:|tmp/.test(name))).toEqual([]);
});

test.for([
  ["join -q -o /dev/null --stats /dev/null && echo done", /^done/],
  ["join >x 2>&1; cat x", /^k,a,b\n1,x,p\n./],
  ["join >x 2>x; cat x", /^k,a,b\n1,x,p\nleft:/],
  ["join -o y --stats /dev/stderr >x 2>x; cat x", /^\{\n.*\n\}\nleft:/s],
  ["join -q --stats /dev/stderr 2>&1 | cat", /^k,a,b\n1,x,p\n\{/],
  ["join -o x --stats /dev/stderr 2>y; cat y", /^\{\n.*\n\}\n./s],
  ["echo first >x; ln -s /dev/stdout y; join -q -o y >>x; cat x", /^first\nk,a,b/],
  ["join -q -o x >x; cat x", /^k,a,b/],
  ["mkdir ab:; join -q -o ab:/x; cat ab:/x", /^k,a,b/],
  ["run l:a a:b b:a --overwrite >log 2>&1; cat a/part*", /^k,a\n1,x\n$/],
  ["run d:new; cat new/part*", /^1\n2\n$/],
  ["run 'd+d/sub+d/*:new'; cat new/part*", /^1\n2\n$/],
  ["run d+d/one:new; cat new/part*", /^2\n1\n$/],
  ["run d/one+d/one:new; cat new/part*", /^1\n1\n$/],
  ["run d+d:new -D apart=yes; cat new/part*", /^1\n2\n1\n2\n$/],
  ["ln d/one d/three; run d:new; cat new/part*", /^1\n2\n$/],
  ["ln -s d/sub x; echo 9 >one; run x/../one:new; cat new/part*", /^1\n$/],
])("%s works", async ([script, output]) => {
  expect(await shell(script)).toMatchObject({ code: 0, stdout: expect.stringMatching(output) });
});

describe("the library", () => {
  test("refuses an output that is the file of an input stream, or the other way round", async () => {
    const folder = scratch(FILES);
    const [l, r] = [join(folder, "l"), join(folder, "r")];
    await expect(joinFiles(createReadStream(l), r, { on: "k", output: l })).rejects.toThrow("would replace the input");
    const output = createWriteStream(r, { flags: "a" });
    await expect(joinFiles(l, r, { on: "k", output })).rejects.toThrow("goes to the input");
    expect([l, r].map((path) => readFileSync(path, "utf8"))).toEqual([FILES.l, FILES.r]);
  });

  test("refuses a report over a job's import", async () => {
    const folder = scratch(FILES);
    const job = await loadJob(join(folder, "job.mjs"), [`${folder}/l:${folder}/new`]);
    await expect(job.waitForCompletion({ report: join(folder, "lib/copy.mjs") })).rejects.toThrow("would replace");
  });

  test("takes file URLs with escapes for every path", async () => {
    const folder = scratch({ "a [1]#%.csv": FILES.l, "é?.csv": FILES.r });
    const url = (name) => pathToFileURL(join(folder, name)).href;
    const options = { on: "k", strategy: "hash", output: url("out 1.csv"), tempDir: url(".") };
    await joinFiles(url("a [1]#%.csv"), url("é?.csv"), options);
    expect(readFileSync(join(folder, "out 1.csv"), "utf8")).toBe(JOINED);
  });
});

// The library names options as it spells them, and never rewrites the user's own text.
import { globSync, readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { Writable } from "node:stream";
import { expect, test } from "vitest";
import { Configuration, FileInputFormat, FileOutputFormat, Job, join, loadJob, Mapper } from "../dist/index.js";
import { joinSpelling } from "../src/library/join-spelling.ts";
import { jobSpelling } from "../src/mapreduce/api/job-spelling.ts";
import { joined } from "./join/support.ts";
import { WORD_COUNT } from "./support/command.ts";
import { ROOT, scratch } from "./support/files.ts";

const FILE = "k,v\n1,a\n";
const failureOf = (promise) => promise.catch((error) => error);

test.for([
  [{ leftOn: "k" }, "name the key columns with `on`, or with both `leftOn` and `rightOn`"],
  [{ on: "k", header: true, noHeader: true }, "`header` and `noHeader` contradict each other"],
  [{ on: "k", memory: "much" }, '`memory` takes a size such as 256M or 2G, not "much"'],
  [{ on: "k", maxRows: 0 }, "more than `maxRows: 0`; nothing was written"],
  [{ on: "k", delimiter: "ab" }, "`delimiter` "],
  [{ on: "k", order: " --left-on " }, '`order` takes one of left, key, not " --left-on "'],
  [{ on: "a --left-on b" }, '"a --left-on b"'],
])("a join's error for %j", async ([options, text]) => {
  const { message, stack } = await failureOf(joined(FILE, FILE, options));
  expect(message).toContain(text);
  expect(stack).toContain(message);
});

test("file names, keys and a stream's own error keep what looks like a flag", async () => {
  const folder = scratch({ 'a" --on b/1 --left x.csv': "k\n--full\n", 'a" --on b/2 --skip 3 y.csv': "k\n--full\n" });
  const [all, absent] = [joinPath(folder, "*/*.csv"), joinPath(folder, "no --memory here")];
  const repeated = await failureOf(join(all, all, { on: "k", validate: "1:1", dryRun: true }));
  expect(repeated.message).toMatch(
    /a" --on b\/2 --skip 3 y.csv:2: the key "--full" is also at .*a" --on b\/1 --left x.csv:2, but `validate` needs/,
  );
  expect((await failureOf(join(absent, all, { on: "k", dryRun: true }))).message).toContain(absent);
  const output = new Writable({ write: (_chunk, _encoding, done) => done(new Error("try --overwrite")) });
  expect((await failureOf(join(all, all, { on: "k", output }))).message).toMatch(/: try --overwrite$/);
});

test("a job's errors name settings, and keep what its mapper threw", async () => {
  const folder = scratch({ in: "a\n", "out/part-r-00000": "", "out/_SUCCESS": "" });
  const paths = [joinPath(folder, "in"), joinPath(folder, "out")];
  const tooSmall = loadJob(WORD_COUNT, paths, new Configuration({ "mrjoin.memory": "1M" }));
  await expect(tooSmall).rejects.toThrow("`mrjoin.memory` must be at least");
  await expect((await loadJob(WORD_COUNT, paths)).waitForCompletion()).rejects.toThrow("`mrjoin.overwrite`");

  class Failing extends Mapper {
    map() {
      throw new Error("pass --threads to my script");
    }
  }
  const job = Job.getInstance().setMapperClass(Failing).setNumReduceTasks(0);
  FileInputFormat.addInputPath(job, paths[0]);
  FileOutputFormat.setOutputPath(job, joinPath(folder, "new"));
  await expect(job.waitForCompletion()).rejects.toThrow("pass --threads to my script");
});

test("the engine's warning about a job names options, and the job's own stays as it is", async () => {
  class Silent extends Mapper {
    map(_offset, _line, context) {
      context.warn("pass --trace to my script");
    }
  }
  const folder = scratch({ in: "a\n" });
  const job = Job.getInstance().setMapperClass(Silent).setNumReduceTasks(0);
  FileInputFormat.addInputPath(job, joinPath(folder, "in"));
  FileOutputFormat.setOutputPath(job, joinPath(folder, "out"));
  await job.waitForCompletion();
  const messages = job.getWarnings().map(({ message }) => message);
  expect(messages).toEqual(["pass --trace to my script", expect.stringContaining("`trace` shows")]);
});

/** Files whose text only the command shows, or whose flags are for other programs. */
const NOT_FOR_THE_LIBRARY =
  /^src\/(cli\/|kernel\/\w+\/|report\/(browser\/|join-summary)|\w+\/options|runner\/yarn\/hadoop\/(launcher|container-size))/;
const OTHER_PROGRAMS_FLAGS = /--(max-\w+-space-size|expose-gc|long=|headless|convert-to)/g;
const STRING = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`((?:[^`\\]|\\.)*)`/g;

/** The string literals in some code, and those in their placeholders. A flag that is built from a side gets one. */
function textsIn(code) {
  return Array.from(code.matchAll(STRING), (match) => match[1] ?? match[2] ?? match[3]).flatMap((text) => [
    text
      .replace(/--\$\{[^}]*\}(?=[a-z])/g, "--left-")
      .replace(/--\$\{[^}]*\}/g, "--left")
      .replace(/\$\{[^}]*\}/g, "text"),
    ...(text.match(/\$\{[^}]*\}/g) ?? []).flatMap(textsIn),
  ]);
}

test("every flag in the source's messages is one that the library rewrites", () => {
  const spellings = { join: joinSpelling([], {}), mapreduce: jobSpelling(() => []) };
  const flagged = globSync("src/**/*.ts", { cwd: ROOT })
    .filter((file) => !NOT_FOR_THE_LIBRARY.test(file))
    .flatMap((file) => {
      const code = readFileSync(joinPath(ROOT, file), "utf8").replace(/^\s*(\/\/|\/\*|\* ).*$/gm, "");
      return textsIn(code.replace(OTHER_PROGRAMS_FLAGS, "")).flatMap((text) =>
        /--[a-z]/.test(text) ? { file, text } : [],
      );
    });
  const escaping = flagged.filter(({ file, text }) => {
    const own = spellings[file.split("/")[1]];
    return (own ? [own] : Object.values(spellings)).every((spelling) => /--[a-z]/.test(spelling.text(text)));
  });
  expect(flagged.length).toBeGreaterThan(50);
  expect(escaping).toEqual([]);
});

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, defines, execute, fixture, mrjoin, runJob, WORD_COUNT } from "../support/command.ts";
import { linesOf, ROOT, readFolder, scratch } from "../support/files.ts";

const counting = (...options) => ["run", WORD_COUNT, "in", "out", ...options];

test.for([
  [["walk"], 2, /unknown command/],
  [["run", "none.ts"], 2, /there is no job file none.ts/],
  [["run", WORD_COUNT, "in"], 2, /output path is missing/],
  [["run", WORD_COUNT, "none", "out"], 1, /cannot read none: no such file/],
  [["run", WORD_COUNT, "*.none", "out"], 1, /no files in \*.none/],
  [["run", WORD_COUNT, "cut.gz", "out"], 1, /cut.gz: not a whole gzip file/],
  [["run", WORD_COUNT, "in", "cut.gz"], 2, /cut.gz is a file/],
  [counting("--memory", "lots"), 2, /--memory takes a size/],
  [counting("--memory", "1M"), 2, /--memory must be at least/],
  [counting("--threads", "0"), 2, /--threads takes a whole number from 1/],
  [counting("--reducers", "two"), 2, /--reducers takes a whole number/],
  [counting("--reducers", "1000000"), 2, /--reducers .* at most/],
  [counting("--encoding", "klingon"), 2, /unknown encoding "klingon"/],
  [counting("--temp-dir", "none"), 1, /temporary file in none \(--temp-dir\)/],
  [counting("--max-record", "2"), 1, /in:1: a record is longer than 2 B.*--max-record/],
  [counting("-D", "novalue"), 2, /-D takes name=value/],
])("call %# is refused in one line", async ([args, code, message]) => {
  const folder = scratch({ in: "a b a\n", "cut.gz": Buffer.of(0x1f, 0x8b, 8) });
  const result = await mrjoin(folder, args);
  expect(result.stderr).toMatch(message);
  expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(/^mrjoin: .*\n$/) });
  expect(existsSync(join(folder, "out"))).toBe(false);
});

test("counters go to standard error, unless --quiet", async () => {
  const loud = await mrjoin(scratch({ in: "a b a\n" }), counting());
  expect(loud).toMatchObject({ code: 0, stdout: "" });
  expect(loud.stderr).toMatch(/^Job "word count" succeeded\n.*\n +Map input records +1\n +Map output records +3\n/);
  expect(await mrjoin(scratch({ in: "a" }), counting("-q"))).toMatchObject({ code: 0, stderr: "" });
});

test("inputs may be globs, standard input, or in another encoding", async () => {
  const folder = scratch({
    "x/1.txt": "a",
    "x/y/2.txt": "b",
    "x/3.md": "c",
    wide: Buffer.from("\ufeff€ 😀", "utf16le"),
  });
  await mrjoin(folder, ["run", WORD_COUNT, "x/**/*.txt", "glob"]);
  await mrjoin(folder, ["run", WORD_COUNT, "-", "piped"], { input: "d d" });
  await mrjoin(folder, ["run", WORD_COUNT, "wide", "decoded", "--encoding", "utf-16"]);
  const outputs = ["glob", "piped", "decoded"].map((name) => linesOf(readFolder(folder, name)));
  expect(outputs).toEqual([["a\t1", "b\t1"], ["d\t2"], ["€\t1", "😀\t1"]]);
});

test("the warmest days come in order of temperature", async () => {
  const [job, input] = ["warmest-days.ts", "readings.csv"].map((name) => join(ROOT, "examples/warmest-days", name));
  const { files } = await runJob(scratch(), job, [input], ["--reducers", "3", ...defines({ "warmest.days": 2 })]);
  expect(
    Object.values(files)
      .filter(Boolean)
      .join("")
      .split(/(?=harbour\t24|summit\t2\t)/)
      .sort(),
  ).toEqual([
    "harbour\t24\t2024-07-03\nharbour\t23\t2024-07-05\n",
    "summit\t2\t2024-07-02\nsummit\t-0.5\t2024-07-04\n",
  ]);
});

describe("a task", () => {
  const run = (name, text = "a") =>
    runJob(scratch({ in: text }), fixture("unruly"), ["in"], ["-q", ...defines({ case: name })]);

  test.for([
    ["end", 0],
    ["throw", 1],
    ["exit", 1],
  ])("loses nothing that it printed before its %s", async ([last, code]) => {
    const lines = [...Array(20_000).keys(), last];
    const result = await run("prints", lines.join("\n"));
    expect(result.stdout).toBe(lines.map((line) => `out ${line}\n`).join(""));
    expect(result.stderr.match(/^err /gm)).toHaveLength(lines.length);
    expect(result.code).toBe(code);
  });

  test("that prints to a closed pipe stops the job, and leaves nothing", async () => {
    const folder = scratch({ in: "spin" });
    const args = ["run", fixture("unruly"), "in", "out", "-D", "case=prints"];
    const { code, stderr } = await mrjoin(folder, args, { onStart: (child) => child.stdout.destroy() });
    expect(stderr).toContain("mrjoin: cannot write what the job prints: the reader closed the pipe\n");
    expect([code, readdirSync(folder)]).toEqual([1, ["in"]]);
  });

  test.for(["leaves-timer", "has-breakpoint"])("that %s does not hold up the job", async (name) => {
    expect(await run(name)).toMatchObject({ code: 0, files: { _SUCCESS: "" } });
  });

  test.for([
    ["throws-text", /in:1: Unruly.map\(\) failed: just text/],
    ["rejects-unheard", /unheard\n +at .*unruly.ts:\d+/],
    ["waits-forever", /waits for a promise that nothing will settle/],
    ["never-builds", /the job waits for a promise that nothing will settle/],
  ])("that %s fails the job", async ([name, message]) => {
    expect(await run(name)).toMatchObject({ code: 1, files: undefined, stderr: expect.stringMatching(message) });
  });
});

test.skipIf(process.platform !== "linux" || !existsSync("/usr/bin/script"))("a terminal shows progress", async () => {
  // The job never ends, so the line must appear; Ctrl-C then ends it.
  const command = [process.execPath, CLI, "run", fixture("unruly"), "in", "out", "-D", "case=prints"];
  const onStart = (child) => child.stdout.on("data", (text) => text.includes("tasks") && child.stdin.write("\x03"));
  const terminal = [
    "script",
    "-qc",
    `stty cols 80 rows 24; ${command.map((word) => `'${word}'`).join(" ")}`,
    "/dev/null",
  ];
  const { stdout } = await execute(scratch({ in: "spin" }), terminal, { input: null, onStart });
  expect(stdout).toMatch(/map +\[-+\] +0% +0\/1 tasks/);
});

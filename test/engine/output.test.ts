import { readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PAIRS } from "../jobs/suite.ts";
import { CRAMPED, defines, fixture, mrjoin, runJob, WORD_COUNT } from "../support/command.ts";
import { readFolder, scratch } from "../support/files.ts";

const EARLIER = { "out/part-r-00000": "old\n", "out/extra-m-00003": "old\n", "out/_SUCCESS": "" };
const COUNTED = { _SUCCESS: "", "part-r-00000": "a\t1\n" };

describe("an output folder", () => {
  test("is created with its parents", async () => {
    const folder = scratch({ in: "a" });
    await mrjoin(folder, ["run", WORD_COUNT, "in", "x/y/out/"]);
    expect(readFolder(folder, "x/y/out")).toEqual(COUNTED);
  });

  test("that holds an earlier job's output is replaced whole by --overwrite", async () => {
    const folder = scratch({ in: "a", ...EARLIER });
    expect((await runJob(folder, WORD_COUNT, ["in"], ["--overwrite"])).files).toEqual(COUNTED);
    expect(readdirSync(folder)).toEqual(["in", "out"]);
  });

  test("that is a link stays one", async () => {
    const folder = scratch({ in: "a", ...EARLIER });
    symlinkSync("out", join(folder, "link"));
    await mrjoin(folder, ["run", WORD_COUNT, "in", "link", "--overwrite"]);
    expect(readlinkSync(join(folder, "link"))).toBe("out");
    expect(readFolder(folder, "out")).toEqual(COUNTED);
  });

  test.for([
    ["exists", EARLIER, ["in"], /out already exists.*--overwrite/],
    ["holds other files", { ...EARLIER, "out/thesis.tex": "" }, ["in", "--overwrite"], /it holds "thesis.tex"/],
    ["has no _SUCCESS", { "out/part-r-00000": "old\n" }, ["in", "--overwrite"], /it has no _SUCCESS/],
    ["is the input", EARLIER, ["out", "--overwrite"], /would replace the input/],
    ["holds what a glob matches", EARLIER, ["o*/part-*", "--overwrite"], /would replace the input/],
  ])("that %s is refused and left alone", async ([, files, [input, ...options], message]) => {
    const folder = scratch({ in: "a", ...files });
    const before = readFolder(folder, "out");
    const result = await runJob(folder, WORD_COUNT, [input], options);
    expect(result.stderr).toMatch(message);
    expect(result.code).toBe(2);
    expect(result.files).toEqual(before);
  });

  test("survives a job that fails under --overwrite", async () => {
    const folder = scratch({ in: PAIRS, ...EARLIER });
    const before = readFolder(folder, "out");
    const options = ["--overwrite", "--temp-dir", ".", ...defines({ case: "reducer-throws" })];
    expect(await runJob(folder, fixture("traps"), ["in"], options)).toMatchObject({ code: 1, files: before });
    expect(readdirSync(folder)).toEqual(["in", "out"]);
  });

  test("that appears while the job runs is left alone", async () => {
    const folder = scratch({ in: "a" });
    const { code, stderr, files } = await runJob(folder, fixture("unruly"), ["in"], defines({ case: "makes-output" }));
    expect(stderr).toContain("out appeared while the job ran");
    expect([code, files]).toEqual([1, {}]);
  });
});

test("an input that changes while the job runs fails it", async () => {
  const result = await runJob(scratch({ in: "a" }), fixture("unruly"), ["in"], defines({ case: "changes-input" }));
  expect(result.stderr).toContain("in: changed while it was being read");
  expect(result.files).toBeUndefined();
});

test("the output is the same bytes whatever the threads, splits and spills", async () => {
  const text = Array.from({ length: 40_000 }, (_, i) => `k${(i * 7919) % 1009} ${i}\n`).join("");
  const run = async (options) =>
    (
      await runJob(
        scratch({ in: text }),
        fixture("features"),
        ["in"],
        ["-D", "case=plain", "--reducers", "3", ...options],
      )
    ).files;
  const expected = await run(["--threads", "1"]);
  expect(Object.values(expected).join("")).toHaveLength(text.length);
  expect(await run(["--threads", "4", "--memory", "4G", ...defines(CRAMPED)])).toEqual(expected);
});

test.for(["SIGINT", "SIGTERM", "SIGHUP"])("%s stops a task that never returns, and leaves nothing", async (signal) => {
  const folder = scratch({ in: "spin" });
  const args = ["run", fixture("unruly"), "in", "out", "--temp-dir", ".", ...defines({ case: "prints" })];
  const onStart = (child) => child.stdout.once("data", () => child.kill(signal));
  expect(await mrjoin(folder, args, { onStart })).toMatchObject({
    signal,
    stderr: expect.not.stringContaining("mrjoin:"),
  });
  expect(readdirSync(folder)).toEqual(["in"]);
});

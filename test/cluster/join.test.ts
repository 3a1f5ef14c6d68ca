import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { mrjoin } from "../support/command.ts";
import { readFolder, scratch } from "../support/files.ts";
import { client, fetched, NO_RETRIES, ON_YARN, succeed, summaryOf, uploaded } from "./support.ts";

const range = (count, row) => Array.from({ length: count }, (_, i) => row(i)).join("");
/** Over a megabyte, so that it makes several splits. Most line breaks in it are quoted. */
const LEFT = `id,note\n${range(12_000, (i) => `${i % 50 ? (i * 7) % 9000 : ""},"${"é,\r\n".repeat(20)}${i}"\n`)}`;
const RIGHT = `id;name\n${range(6000, (i) => `${5000 + (i % 5000)};name ${i}\n`)}`;
const SEVERAL_MAPS = ["--map-size", "500K"];

/** Runs a join of local files on both runners, and expects the same bytes in every output and the same account. */
async function expectSameOnBoth(files, args, inputs = Object.keys(files)) {
  const [here, there] = [scratch(files), scratch(files)];
  const call = ["join", ...inputs, ...args];
  const embedded = await mrjoin(here, [...call, "--memory", "1G"]);
  const { stdout, stderr } = await succeed(there, [...call, ...ON_YARN, ...SEVERAL_MAPS]);
  expect(summaryOf(stderr)).toBe(embedded.stderr);
  expect(stdout === embedded.stdout).toBe(true);
  expect(readFolder(there)).toEqual(readFolder(here));
  return stderr;
}

test.for(["broadcast", "hash", "sort"])("a full %s join, with bad rows, is the same on both runners", (strategy) => {
  const files = { "l.csv": `${LEFT}1,2,3\n`, "r.csv": `${RIGHT}short\n` };
  const outputs = ["-o", "out.csv", "--bad-rows", "bad.csv", "--stats", "stats.json"];
  const unmatched = ["--unmatched-left", "lost-l.csv", "--unmatched-right", "lost-r.csv"];
  return expectSameOnBoth(files, ["--on", "id", "--full", "--strategy", strategy, ...outputs, ...unmatched]);
});

test("so is one in another encoding that is checked, and put back into the left order", async () => {
  const files = { "l.csv": Buffer.from(LEFT, "utf16le"), "r.csv": RIGHT.split("\n").slice(0, 5000).join("\n") };
  const args = [
    "--on",
    "id",
    "--left-encoding",
    "utf-16le",
    "--validate",
    "m:1",
    "--strategy",
    "hash",
    "--order",
    "left",
  ];
  expect((await expectSameOnBoth(files, args)).match(/ on YARN: /g)).toHaveLength(2);
});

test("so is one of small files, several of which share a task", () => {
  const part = (file) => `id,note\n${range(500, (i) => `${file * 200 + i},${"x".repeat(40)}\n`)}`;
  const parts = Object.fromEntries(Array.from({ length: 40 }, (_, file) => [`l${file}.csv`, part(file)]));
  return expectSameOnBoth({ ...parts, "r.csv": RIGHT }, ["--on", "id", "--strategy", "hash"], ["l*.csv", "r.csv"]);
});

test("so is a cross join", () => expectSameOnBoth({ "l.csv": "a\n1\n2\n", "r.csv": "b\nx\ny\n" }, ["--cross"]));

describe("in HDFS", () => {
  async function setUp() {
    const folder = scratch({ "l.csv": LEFT, "r.csv": RIGHT });
    const home = await uploaded(folder, "l.csv", "r.csv");
    return { folder, home, call: ["join", `${home}/l.csv`, `${home}/r.csv`, "--on", "id"] };
  }

  test.for([
    ["broadcast", ["part-m-00000", "part-m-00001", "part-m-00002", "part-r-00000"]],
    ["hash", ["part-r-00000"]],
  ])("a folder gets a %s join's parts, each with the header", async ([strategy, parts]) => {
    const { folder, home, call } = await setUp();
    const args = ["--full", "--strategy", strategy, "--memory", "1G"];
    await succeed(folder, [...call, ...args, "-o", `${home}/out/`, ...ON_YARN, ...SEVERAL_MAPS]);
    const files = await fetched(folder, `${home}/out`);
    expect(Object.keys(files)).toEqual(["_SUCCESS", ...parts]);
    const header = "id,note,name\n";
    for (const part of parts) expect(files[part].slice(0, header.length)).toBe(header);
    const { stdout } = await mrjoin(folder, ["join", "l.csv", "r.csv", "--on", "id", ...args]);
    expect(header + parts.map((part) => files[part].slice(header.length)).join("") === stdout).toBe(true);
  });

  test("the embedded engine reads it, and writes files and folders there", async () => {
    const { folder, home, call } = await setUp();
    await succeed(folder, [...call, "-o", `${home}/out/`, "--unmatched-left", `${home}/side/lost.csv`]);
    const { stdout } = await mrjoin(folder, ["join", "l.csv", "r.csv", "--on", "id", "--unmatched-left", "lost.csv"]);
    expect(await fetched(folder, `${home}/out`)).toEqual({ _SUCCESS: "", "part-r-00000": stdout });
    expect(await fetched(folder, `${home}/side`)).toEqual({
      "lost.csv": readFileSync(join(folder, "lost.csv"), "utf8"),
    });
    expect((await client(folder, [...call, "-o", `${home}/r.csv`])).stderr).toMatch(/would replace the input/);
  });

  test("a fault in a later split names its file and line, and nothing is written", async () => {
    const folder = scratch({ "l.csv": `${LEFT}1,2,3\n`, "r.csv": RIGHT });
    const home = await uploaded(folder, "l.csv", "r.csv");
    const args = ["--on", "id", "-o", `${home}/out/`, ...ON_YARN, ...SEVERAL_MAPS, ...NO_RETRIES];
    const { code, stderr } = await client(folder, ["join", `${home}/l.csv`, `${home}/r.csv`, ...args]);
    expect(stderr).toContain(`mrjoin: ${home}/l.csv:${LEFT.split("\n").length}: `);
    expect(code).toBe(1);
    expect(Object.keys(await fetched(folder, home))).toEqual(["l.csv", "r.csv"]);
  });
});

test("a broadcast that proves too large for its container moves to the shuffle", async () => {
  const keys = `k\n${range(1_000_000, (i) => `${i}\n`)}`;
  const folder = scratch({ "l.csv": `${keys}other\n`, "r.csv": keys });
  const args = ["--on", "k", "--anti", "--strategy", "broadcast", "--memory", "128M", ...ON_YARN, ...NO_RETRIES];
  const { stdout, stderr } = await succeed(folder, ["join", "l.csv", "r.csv", ...args]);
  expect(stdout).toBe("k\nother\n");
  expect(stderr.match(/ on YARN: /g)).toHaveLength(2);
});

test("--report shows the containers' tasks, and the hints are those of the embedded engine", async () => {
  const folder = scratch({ "l.csv": LEFT, "r.csv": `${RIGHT}${range(3000, (i) => `0${i};padded\n`)}` });
  const call = ["join", "l.csv", "r.csv", "--on", "id", "--strategy", "hash", "--dry-run", "--memory", "1G"];
  const { stderr } = await succeed(folder, [...call, ...ON_YARN, ...SEVERAL_MAPS, "--report", "report.html"]);
  expect(summaryOf(stderr)).toBe((await mrjoin(folder, call)).stderr);
  const page = readFileSync(join(folder, "report.html"), "utf8");
  expect(page).toMatch(/\d+ tasks on [2-9] threads/);
  expect(page).toContain("1 partition of up to");
  expect(page).toContain("more rows would match with --numeric");
});

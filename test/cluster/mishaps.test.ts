import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defines, fixture, runJob, WORD_COUNT } from "../support/command.ts";
import { linesOf, ROOT, scratch } from "../support/files.ts";
import { losingFirstAnswers, proxyTo } from "./proxy.ts";
import {
  applicationsOf,
  client,
  cluster,
  fetched,
  leftovers,
  NO_RETRIES,
  newFolder,
  newUser,
  ON_YARN,
  runOnYarn,
  succeed,
  summaryOf,
  uploaded,
} from "./support.ts";

const MISHAPS = join(ROOT, "test/cluster/jobs/mishaps.ts");
const PAIRS = { "in.txt": "b2 1\na1 2\n" };

function runCase(name, folder, options = []) {
  return runOnYarn(folder, MISHAPS, ["in.txt"], [...defines({ case: name }), ...options]);
}

test("killed tasks are retried, and count and write once", async () => {
  // Enough that the reducer has written some of its output when it dies.
  const lines = Array.from({ length: 30_000 }, (_, i) => `${100_000 + i} x`);
  const [folder, marks] = [scratch({ "in.txt": lines.join("\n") }), scratch()];
  const { files, stderr } = await runCase("dying", folder, defines({ marks }));
  expect(readdirSync(marks)).toEqual(["map", "reduce"]);
  expect(linesOf(files)).toEqual(lines.map((line) => line.replace(" ", "\t")));
  expect(stderr).toMatch(/Map input records +30,000\n/);
});

test("a mapper that throws shows its message, its record and its own line, and leaves nothing behind", async () => {
  const [folder, user] = [scratch(PAIRS), newUser()];
  const options = [...defines({ case: "mapper-throws", "mapreduce.map.maxattempts": 2 }), ...ON_YARN, "--user", user];
  const { code, stderr } = await client(folder, [
    "run",
    fixture("traps"),
    "in.txt",
    `hdfs:///user/${user}/out`,
    ...options,
  ]);
  expect(summaryOf(stderr)).toMatch(
    /^mrjoin: in\.txt:1: RefusingMapper.map\(\) failed: RangeError: no b2 here\n +at refuse \(.*traps\.ts:\d+/,
  );
  expect(stderr).not.toContain("container_");
  expect(code).toBe(1);
  expect((await succeed(folder, ["fs", "ls", "--user", user])).stdout).toBe("");
  expect(await leftovers(user)).toEqual([]);
});

test("a mapper that prints to standard output loses nothing", async () => {
  const { files } = await runCase("noisy", scratch(PAIRS));
  expect(linesOf(files)).toEqual(["a1\t2", "b2\t1"]);
});

test("paths and options with spaces, quotes, & and $ arrive intact", async () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Hadoop would fill this in
  const odd = "a b'c\"d&e$HOME${user.name}`f`;<g>%20+é,#";
  const folder = scratch({ [odd]: "line\n", [`${odd}.json`]: "" });
  const home = `hdfs://${newFolder()}/${odd}`;
  await succeed(folder, ["fs", "put", odd, `${odd}.json`, `${home}/`]);
  const text = `${odd}\t\\ ]]>`;
  const options = defines({ case: "echo", text, cache: `${home}/${odd}.json`, "mapreduce.job.tags": "a&b <c>" });
  await succeed(folder, ["run", MISHAPS, `${home}/${odd}`, `${home}/${odd} out`, ...options, ...ON_YARN]);
  expect(linesOf(await fetched(folder, `${home}/${odd} out`))).toEqual([`${odd}\t${text} line`, `${odd}.json\ttrue`]);
});

test("a job's installed packages travel with it, to the queue that it names", async () => {
  const user = newUser();
  const { files } = await runCase("library", scratch({ "in.txt": "sitting\n" }), ["--queue", "other", "--user", user]);
  expect(linesOf(files)).toEqual(["sitting\t3"]);
  expect(await applicationsOf(user)).toMatchObject([{ queue: expect.stringMatching(/other$/) }]);
});

test.for([
  ["the client", "1G", 1],
  ["a first job", "1", 2],
])("splits keep quoted line breaks whole when %s finds the rows", async ([, scanSize, jobs]) => {
  // Each note looks like rows, so that a wrong start would go unnoticed by a parser.
  const rows = Array.from({ length: 40 }, (_, id) => `${id},"${"7,x\r\n".repeat(50 + id)}"\n`);
  const folder = scratch({ "in.csv": `id,note\n${rows.join("")}` });
  const options = defines({ case: "rows", "mapreduce.input.fileinputformat.split.maxsize": "2500" });
  const onCluster = ["--map-size", "5000", ...defines({ "mrjoin.client.scan.size": scanSize })];
  const { files, stderr } = await runOnYarn(
    folder,
    MISHAPS,
    [`${await uploaded(folder, "in.csv")}/in.csv`],
    [...options, ...onCluster],
  );
  expect(linesOf(files)).toHaveLength(rows.length);
  expect(files).toEqual((await runJob(scratch(), MISHAPS, [join(folder, "in.csv")], options)).files);
  expect(stderr.match(/ on YARN: /g)).toHaveLength(jobs);
});

test("Ctrl-C kills the application and removes its files", async () => {
  const [folder, user] = [scratch(PAIRS), newUser()];
  const onStart = (child) => child.stderr.on("data", (text) => String(text).includes("map 0%") && child.kill("SIGINT"));
  const { signal } = await runOnYarn(folder, MISHAPS, ["in.txt"], ["-D", "case=stuck", "--user", user], { onStart });
  expect(signal).toBe("SIGINT");
  expect(await applicationsOf(user)).toMatchObject([{ state: "KILLED" }]);
  expect(await leftovers(user)).toEqual([]);
  expect(readdirSync(folder)).toEqual(["in.txt"]);
});

test("lost answers are asked for again, and the job is submitted once", async () => {
  const [folder, user, lost] = [scratch({ "in.txt": "a b a\n" }), newUser(), new Set()];
  const [namenode, resourcemanager] = await Promise.all(
    [cluster.nameNode, cluster.resourceManager].map((origin) => proxyTo(origin, losingFirstAnswers(lost))),
  );
  const options = ["--namenode", namenode, "--resourcemanager", resourcemanager, "--user", user, ...ON_YARN];
  await succeed(folder, ["run", WORD_COUNT, "in.txt", `hdfs:///user/${user}/out`, ...options]);
  expect(linesOf(await fetched(folder, `/user/${user}/out`))).toEqual(["a\t2", "b\t1"]);
  expect([...lost]).toEqual(expect.arrayContaining(["POST /ws/v1/cluster/apps", "PUT CREATE", "PUT RENAME"]));
  expect(await applicationsOf(user)).toHaveLength(1);
});

describe("memory", () => {
  test.for([
    ["1G", 700],
    ["2G", 1600],
  ])("a task that fills most of --memory %s survives YARN's checks", async ([memory, megabytes]) => {
    const options = [...defines({ kind: "heap", megabytes }), "--memory", memory, ...NO_RETRIES];
    const { code, stderr } = await runCase("heavy", scratch(PAIRS), options);
    expect(code, stderr).toBe(0);
  });

  test("one that takes far more is ended by those checks, and the error says so", async () => {
    const options = [...defines({ kind: "buffers", megabytes: 3000 }), ...NO_RETRIES];
    const { code, stderr } = await runCase("heavy", scratch(PAIRS), options);
    expect(stderr).toMatch(/YARN ended a container that is running .*beyond .*memory limit.*\nRaise --memory/);
    expect(code).toBe(1);
  });

  test("a mapper that exhausts its heap names the record", async () => {
    const options = [...defines({ case: "mapper", growth: "objects" }), "--memory", "256M", ...NO_RETRIES];
    const { stderr } = await runOnYarn(scratch(PAIRS), fixture("hog"), ["in.txt"], options);
    expect(stderr).toMatch(/in\.txt:1: HogMapper ran out of heap memory/);
  });

  test("a task that could never run beside its master is refused", async () => {
    const { code, stderr } = await runCase("noisy", scratch(PAIRS), ["--memory", "7G"]);
    expect(stderr).toMatch(/needs a container of 8192 MB, and the cluster has room for 7168 MB; lower --memory/);
    expect(code).toBe(2);
  });
});

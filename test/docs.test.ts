import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { parquetOf } from "./format/parquet/duckdb.ts";
import { lines } from "./join/support.ts";
import { CLI, execute, mrjoin, runJob } from "./support/command.ts";
import { blocksOf, listing, PAGES, read } from "./support/docs.ts";
import { DATA, hasData, ROOT, scratch } from "./support/files.ts";
import { zip } from "./support/zip.ts";

const TUTORIAL = Object.fromEntries(
  [...read("docs/tutorial.md").matchAll(/^`(\S+)`\n\n```ts\n(.*?)```/gms)].map(([, name, code]) => [name, code]),
);

test("the tutorial's listings are the examples", () => {
  expect(Object.keys(TUTORIAL)).toHaveLength(16);
  for (const [name, code] of Object.entries(TUTORIAL)) expect(code, name).toBe(read("examples/cities", name));
});

test.for([
  ["scalable-join.ts", /job.setPartitionerClass.*/, "", "the partitioner splits a group"],
  [
    "scalable/region-first-comparator.ts",
    /return (.*) \|\| (.*);/,
    "return $2 || $1;",
    "the sort order separates a group",
  ],
  ["scalable/tagged-key.ts", /this.dataSet = input.*/, "", "TaggedKey.readFields() read 6 of the 7 bytes"],
  ["scalable-join.ts", /job.setGroupingComparatorClass.*/, "", "unmatched-r-*: 9,"],
])("the tutorial's change %# has the result that it promises", async ([file, part, replacement, message]) => {
  const folder = scratch({ ...TUTORIAL, [file]: TUTORIAL[file].replace(part, replacement) });
  const inputs = ["cities.csv", "regions.csv"].map((name) => join(ROOT, "examples/cities/sample", name));
  expect((await runJob(folder, "scalable-join.ts", inputs, ["--reducers", "3"])).stderr).toContain(message);
});

/** Runs a script among `files`, in a project that has the package installed. */
function runScript(name, files) {
  const folder = scratch(files);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/mrjoin"));
  return execute(folder, [process.execPath, name], { env: { FORCE_COLOR: "0" } });
}

const without = (file, part, instead = "") => ({ [file]: TUTORIAL[file].replace(part, instead) });

test.for([
  ["## 5. Watch the shuffle", {}],
  ["### Without the partitioner", without("scalable-join.ts", /job.setPartitionerClass.*/)],
  ["### Without the grouping comparator", without("scalable-join.ts", /job.setGroupingComparatorClass.*/)],
  [
    "### Without the sort comparator",
    {
      ...without("scalable-join.ts", /job.setSortComparatorClass.*/),
      ...without("scalable/tagged-key.ts", "this.dataSet - other.dataSet", "other.dataSet - this.dataSet"),
    },
  ],
])("the tutorial's traces under %s are what --trace prints", async ([heading, changes]) => {
  const grep = (name, pattern) => read("examples/cities/sample", name).match(pattern).join("");
  const inputs = { "few.csv": grep("cities.csv", /^de.*\n/gm), "two.csv": grep("regions.csv", /^DE,0.*\n/gm) };
  const folder = scratch({ ...TUTORIAL, ...changes, ...inputs });
  const { stderr } = await runJob(folder, "scalable-join.ts", Object.keys(inputs), ["--reducers", "2", "--trace"]);
  const traces = [
    ...read("docs/tutorial.md")
      .split(heading)[1]
      .split("\n#")[0]
      .matchAll(/```text\n(.*?)```/gs),
  ];
  expect(traces).not.toEqual([]);
  for (const [, trace] of traces) expect(stderr).toContain(trace);
});

test("the API page's script runs the README's job", async () => {
  const result = await runScript("run.mjs", {
    "word-count.ts": listing("README.md", "word-count.ts"),
    "run.mjs": listing("docs/api.md", "run.mjs"),
    "books/one": "to be or not to be",
  });
  expect(result).toMatchObject({ code: 0, stdout: "4\n" });
});

test("the join page's script runs", async () => {
  const result = await runScript("join.mjs", {
    "join.mjs": listing("docs/join.md", "join.mjs"),
    "orders.csv": "customer_id,total\n007,12.50\n7,3\n",
    "customers.csv": "customer_id,name\n007,Bond\n",
  });
  expect(result).toMatchObject({ code: 0, stdout: "1 without a customer\nBond 12.50\n" });
});

/** The page's shell examples that need no cluster, no checkout and no placeholder filled in. */
const commandsOf = (page) => blocksOf(page, "sh").filter((code) => !/npm |MRJOIN_CLUSTER|hdfs:|\[options\]/.test(code));

const EXAMPLE_FILES = {
  "README.md": "some words",
  "orders.csv": "customer_id,customer,total\n007,1,12.50\n",
  "customers.csv": "customer_id,id,name\n007,1,Bond\n",
  "users.csv": "id,email\n1,a@example.com\n",
  "events.jsonl": '{"user":{"id":1}}\n',
  "flights.csv.zip": zip({ "flights.csv": "tailnum\nN1\n" }),
  "report.xlsx": readFileSync(join(ROOT, "test/format/workbooks/report.xlsx")),
  "shops.csv": "shop\nNorth\n",
  "logs/1.csv.gz": gzipSync("email\nb@example.com\n"),
  "worldcitiespop.txt": read("examples/cities/sample/cities.csv"),
  "region_codes.csv": read("examples/cities/sample/regions.csv"),
};

const PAGES_WITH_COMMANDS = PAGES.filter((page) => commandsOf(page).length > 0);

test("the pages' commands are found", () => {
  expect(PAGES_WITH_COMMANDS).toEqual(expect.arrayContaining(["README.md", "docs/join.md", "docs/tutorial.md"]));
});

test.for(PAGES_WITH_COMMANDS)("the commands of %s run as written", async (page) => {
  const [examples, place] = page === "docs/tutorial.md" ? ["examples/cities", "."] : ["examples", "examples"];
  const table = await parquetOf("SELECT 1 AS id, '007' AS customer_id, 'N1' AS tailnum");
  const parquetFiles = ["planes", "orders", "customers", "sales/1"].map((name) => [`${name}.parquet`, table]);
  const folder = scratch({ ...EXAMPLE_FILES, ...Object.fromEntries(parquetFiles) });
  cpSync(join(ROOT, examples), join(folder, place), { recursive: true });
  for (const code of commandsOf(page)) {
    const script = `mrjoin() { "${process.execPath}" "${CLI}" "$@"; }\n${code}`;
    const result = await execute(folder, ["bash", "-ec", script]);
    // The tutorial shows this one failing.
    if (code.includes("reduce-side-join.ts many.csv")) expect(result.stderr).toContain("ran out of heap memory");
    else expect(result.code, code + result.stderr).toBe(0);
  }
});

test("the API page's unit test passes", async () => {
  const [code] = read("docs/api.md").match(/const job = wordCount.*?(?=```)/s);
  const result = await runScript("unit.mjs", {
    "unit.mjs": `import assert from "node:assert"; import { Configuration, JobDriver } from "mrjoin";
      import wordCount from "./word-count.mjs";\n${code}`,
    "word-count.mjs": transformSync(listing("README.md", "word-count.ts"), { loader: "ts" }).code,
  });
  expect(result).toMatchObject({ code: 0, stderr: "" });
});

test("every npm script that a page names exists", () => {
  const named = PAGES.flatMap((page) => read(page).match(/(?<=npm run (-s )?)\w[\w:-]*/g) ?? []);
  expect(named).toContain("build");
  expect(Object.keys(JSON.parse(read("package.json")).scripts)).toEqual(expect.arrayContaining(named));
});

test.for([
  ["docs/api.md", ["run", "join"]],
  ["docs/formats.md", ["join"]],
  ["docs/json.md", ["join"]],
  ["docs/parquet.md", ["join"]],
  ["docs/reading.md", ["join"]],
  ["docs/diagnosis.md", ["run", "join"]],
  ["docs/join.md", ["join"]],
])("every option that %s names exists", async ([page, commands]) => {
  const optionsIn = (text) => text.match(/(?<=[\s`])--[a-z]+(-[a-z]+)*(?![\w-])/g);
  const helps = await Promise.all(commands.map((command) => mrjoin(ROOT, [command, "--help"])));
  const known = helps.flatMap(({ stdout }) => optionsIn(stdout));
  // The help tells of most one-sided forms in a sentence.
  const isKnown = (option) => known.includes(option) || known.includes(option.replace(/^--(left|right)-/, "--"));
  expect(optionsIn(read(page)).filter((option) => !isKnown(option))).toEqual([]);
});

/** The message on the diagnosis page that holds `words`, up to where the page cuts it short. */
const shown = (words) =>
  blocksOf("docs/diagnosis.md", "")
    .find((text) => text.includes(words))
    .replace(/\.\.\.\n$/, "");

const BY_REGION = "--left-on Country,Region --right-on 1,2 --right-no-header -o out";

test.skipIf(!hasData).for([
  ["name the key columns", "cities.csv regions.csv"],
  ["unmatched left keys", `cities.csv regions.csv ${BY_REGION} -i`],
  ["hint:", `cities.csv regions.csv ${BY_REGION}`],
  ["keys repeat", "cities.csv cities.csv --on Country --dry-run"],
])("the diagnosis page's %j is what a join of MaxMind's cities prints", async ([words, args]) => {
  const [cities, regions] = ["cities-20k.utf8.csv", "region_codes.csv"].map((name) =>
    readFileSync(join(DATA, "maxmind", name)),
  );
  const folder = scratch({ "cities.csv": cities, "regions.csv": regions });
  expect((await mrjoin(folder, ["join", ...args.split(" ")])).stderr).toContain(shown(words));
});

test("the diagnosis page's warning is what an enormous join prints", async () => {
  const folder = scratch({ hot: `k,v\n${lines(4000, () => `hot,${"v".repeat(40)}`)}` });
  const onStart = (child) => child.stdout.once("data", () => child.stdout.destroy());
  expect((await mrjoin(folder, "join hot hot --on k -q".split(" "), { onStart })).stderr).toBe(shown("warning:"));
});

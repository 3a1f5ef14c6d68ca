import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { execute, runJob } from "./support/command.ts";
import { ROOT, scratch } from "./support/files.ts";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");

/** The listing that starts with a comment giving its file name. */
const listing = (page, name) => read(page).split(`\`\`\`ts\n// ${name}\n`)[1].split("```")[0];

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

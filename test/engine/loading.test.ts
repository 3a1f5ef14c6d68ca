import { join } from "node:path";
import { expect, test } from "vitest";
import { runJob } from "../support/command.ts";
import { linesOf, scratch } from "../support/files.ts";

/** The source of a job builder whose mapper writes `expression`, given the package as `m`. */
const builder = (expression) => `([input, output], conf) => {
  const job = new m.Job(conf).setNumReduceTasks(0);
  m.FileInputFormat.addInputPath(job, input);
  m.FileOutputFormat.setOutputPath(job, output);
  return job.setMapperClass(class Probe extends m.Mapper {
    async map(_offset, _line, context) { context.write(${expression}, null); }
  });
}`;
const esm = (imports, expression = "value") =>
  `import * as m from "mrjoin"; ${imports}\nexport default ${builder(expression)}`;
const packaged = (name, manifest, files) =>
  Object.fromEntries(
    Object.entries({ "package.json": JSON.stringify(manifest), ...files }).map(([file, text]) => [
      `my jobs/node_modules/${name}/${file}`,
      text,
    ]),
  );

/** Runs the first of `files`, from a folder in which the package is not installed. */
async function run(files) {
  const folder = scratch({ ...files, in: "one line" });
  return { folder, ...(await runJob(folder, Object.keys(files)[0], ["in"])) };
}

test.for(
  Object.entries({
    "TypeScript, with imports of every spelling": {
      "my jobs/job.ts": esm(
        'import { a } from "./a"; import { b } from "./b.js"; import c from "./c.json";',
        "a + b + c",
      ),
      "my jobs/a.ts": 'enum Letter { A = "fo" }\nexport const a: string = Letter.A;',
      "my jobs/b.ts": 'export const b = "un";',
      "my jobs/c.json": '"d"',
    },
    "TypeScript, with paths from its tsconfig.json": {
      "my jobs/job.ts": esm('import { value } from "@lib/value";'),
      "my jobs/tsconfig.json": '{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } } }',
      "my jobs/lib/value.ts": 'export const value = "found";',
    },
    "an ES module, with top-level await and a dynamic import": {
      "my jobs/job.mjs": esm(
        'const { a } = await import("./a.mjs");',
        'a + (await import("node:path")).basename("x/nd")',
      ),
      "my jobs/a.mjs": 'export const a = "fou";',
    },
    "an ES module that makes its own require": {
      "my jobs/job.mjs": esm(
        'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
        'require("./a.cjs")',
      ),
      "my jobs/a.cjs": 'module.exports = "found";',
    },
    CommonJS: {
      "my jobs/job.cjs": `const m = require("mrjoin"); module.exports = ${builder('require("./a.js")')}`,
      "my jobs/a.js": 'module.exports = require("node:fs").readFileSync(__dirname + "/a.txt", "utf8");',
      "my jobs/a.txt": "found",
    },
    "CommonJS that TypeScript wrote": {
      "my jobs/job.js": `const m = require("mrjoin"); exports.__esModule = true; exports.default = ${builder('"found"')}`,
    },
    "a module that reads a file beside itself": {
      "my jobs/job.ts": esm('import { value } from "./lib/a.ts";'),
      "my jobs/lib/a.ts":
        'import fs from "fs"; export const value = fs.readFileSync(new URL("a.txt", import.meta.url), "utf8");',
      "my jobs/lib/a.txt": "found",
    },
    "npm packages of both kinds": {
      "my jobs/job.ts": esm('import old from "old"; import { end } from "new";', "old + end"),
      ...packaged(
        "old",
        {},
        { "index.js": 'module.exports = require("fs").readFileSync(__dirname + "/a", "utf8");', a: "fou" },
      ),
      ...packaged(
        "new",
        { exports: { module: "./bundlers.js", import: "./a.mjs" } },
        { "bundlers.js": "throw 1", "a.mjs": 'export const end = "nd";' },
      ),
    },
  }),
)("a job may be %s", async ([, files]) => {
  const result = await run(files);
  expect(result.code, result.stderr).toBe(0);
  expect(linesOf(result.files)).toEqual(["found"]);
});

test.for([
  ["a syntax error", "\nconst = 1;", 2, /^mrjoin: job.ts:2: Expected identifier/],
  ["a syntax error beside import.meta", "import.meta.url;\nconst = 1;", 2, /^mrjoin: .*job.ts:2: Expected identifier/],
  ["a missing import", '\nimport "./none.ts";', 2, /^mrjoin: job.ts:2: Could not resolve ".\/none.ts"/],
  [
    "a misspelt name from the package",
    'import { Maper } from "mrjoin"; new Maper();',
    1,
    /job.ts: .*no?t? .*export named 'Maper'/,
  ],
  ["no default export", "export const job = 1;", 2, /is not a job module/],
  [
    "a builder that throws",
    'export default () => {\n  throw new Error("no");\n};',
    1,
    /building the job failed: no\n +at .*job.ts:2:9/,
  ],
  ["no input", 'import { Job } from "mrjoin"; export default () => new Job();', 2, /the job has no input/],
])("%s is explained", async ([, source, code, message]) => {
  expect(await run({ "job.ts": source })).toMatchObject({ code, stderr: expect.stringMatching(message) });
});

test("a stack trace has the user's lines, and only those", async () => {
  const { folder, stderr } = await run({
    "my jobs/job.ts": esm('import { fail } from "./fail.ts";', "fail()"),
    "my jobs/fail.ts":
      "type Gone = string;\n\nexport function fail(): Gone {\n  throw new Error(import.meta.url.slice(-7));\n}",
  });
  expect(stderr.split("\n")).toEqual([
    "mrjoin: in:1: Probe.map() failed: fail.ts",
    `    at fail (${join(folder, "my jobs/fail.ts")}:4:9)`,
    expect.stringContaining(`Probe.map (${join(folder, "my jobs/job.ts")}:7:`),
    "",
  ]);
});

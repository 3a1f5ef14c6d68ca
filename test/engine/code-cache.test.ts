import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { execute } from "../support/command.ts";
import { ROOT, scratch } from "../support/files.ts";

const isCache = (name) => name.endsWith(".cache");

/** A copy of the build that has never run. */
function install(files = {}) {
  const folder = scratch({ "package.json": '{"type":"module"}', "a.csv": "id\n1\n", ...files });
  const dist = join(folder, "dist");
  cpSync(join(ROOT, "dist"), dist, { recursive: true, filter: (path) => !isCache(path) });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  const runWith = (flags, options) =>
    execute(folder, [process.execPath, ...flags, ..."dist/cli.cjs join a.csv a.csv --on id".split(" "), ...options]);
  return {
    dist,
    engine: join(dist, "engine.cjs"),
    caches: () =>
      readdirSync(dist)
        .filter(isCache)
        .map((name) => join(dist, name)),
    run: (...flags) => runWith(flags, []),
    runWith,
  };
}

const JOINED = { code: 0, stdout: "id\n1\n", stderr: expect.stringContaining("1 matched") };

test("the first run leaves one cache, which V8 accepts in the next", async () => {
  const spy = `const vm = require("node:vm");
    vm.Script = class extends vm.Script {
      constructor(...args) { super(...args); console.error("rejected:", this.cachedDataRejected); }
    };`;
  const { caches, run } = install({ "spy.cjs": spy });
  expect(await run()).toMatchObject(JOINED);
  const [cache] = caches();
  const { mtimeMs } = statSync(cache);
  expect((await run("-r", "./spy.cjs")).stderr).toContain("rejected: false");
  expect([caches(), statSync(cache).mtimeMs]).toEqual([[cache], mtimeMs]);
});

test("a command under a memory limit does not spend any on making one", async () => {
  const { caches, runWith } = install();
  expect(await runWith([], ["--memory=256M", "--threads=2"])).toMatchObject(JOINED);
  expect(caches()).toEqual([]);
});

test("a changed engine of the same length does not run from the old cache", async () => {
  const { engine, run } = install();
  await run();
  writeFileSync(engine, readFileSync(engine, "utf8").replace("`output: ", "`OUTPUT: "));
  expect((await run()).stderr).toContain("OUTPUT: 1 row");
});

test.for([0, 10, 100_000])("a cache that is cut to %i bytes is made anew", async (size) => {
  const { caches, run } = install();
  await run();
  truncateSync(caches()[0], size);
  expect(await run()).toMatchObject(JOINED);
  expect(statSync(caches()[0]).size).toBeGreaterThan(size);
});

test("a cache that can be neither read nor replaced costs only time", async () => {
  const { caches, run } = install();
  await run();
  const [cache] = caches();
  rmSync(cache);
  mkdirSync(cache);
  expect(await run()).toMatchObject(JOINED);
  expect(caches()).toEqual([cache]);
});

test("a moved package has its new place in stack traces", async () => {
  const { dist, run } = install();
  await run();
  renameSync(dist, `${dist}2`);
  const script = 'import("./dist2/index.js").then((m) => m.join()).catch((error) => console.log(error.stack))';
  const { stdout } = await execute(join(dist, ".."), [process.execPath, "-e", script]);
  expect(stdout).toContain("/dist2/engine.cjs");
});

test("in a realm of its own, as under Jest, the engine's errors are that realm's", () => {
  const module = { require: createRequire(join(ROOT, "dist/boot.cjs")) };
  const globals = {
    module,
    require: module.require,
    __dirname: join(ROOT, "dist"),
    Buffer,
    URL,
    AbortController,
    process,
  };
  const check = "new (module.exports.loadEngine().api.UsageError)() instanceof Error";
  expect(runInNewContext(`${readFileSync(join(ROOT, "dist/boot.cjs"))};${check}`, globals)).toBe(true);
});

test.for(["writeFileSync", "renameSync"])("so does a folder in which %s fails, and nothing is left", async (call) => {
  const { caches, run } = install({ "fail.cjs": `require("node:fs").${call} = () => { throw new Error("EROFS"); };` });
  expect(await run("-r", "./fail.cjs")).toMatchObject(JOINED);
  expect(caches()).toEqual([]);
});

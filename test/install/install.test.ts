// The package as a user gets it: installed into an empty folder, with nothing of this checkout in reach.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { execute } from "../support/command.ts";
import { listing } from "../support/docs.ts";
import { linesOf, ROOT, readFolder } from "../support/files.ts";

// Spaces, accents and a URL's own characters all occur in people's folders.
const HOME = mkdtempSync(join(tmpdir(), "mrjoin-install-"));
const PROJECTS = join(HOME, "Zoë's work #1");
const SOURCE = join(HOME, "source");
const NPM_FLAGS = ["--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" }).trim();

/** What to give `npm install`. */
const ORIGINS = {
  "a packed file": () => join(HOME, run(ROOT, "npm", "pack", "--silent", "--pack-destination", HOME)),
  "a git URL": () => {
    // A repository of the working tree, so that changes are tested before they are committed.
    for (const name of run(ROOT, "git", "ls-files", "-z").split("\0").filter(Boolean)) {
      cpSync(join(ROOT, name), join(SOURCE, name));
    }
    run(SOURCE, "git", "init", "-q");
    run(SOURCE, "git", "add", ".");
    run(SOURCE, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Test");
    return `git+${pathToFileURL(SOURCE)}`;
  },
};

afterAll(() => rmSync(HOME, { recursive: true }));

describe.for(Object.keys(ORIGINS))("installed from %s", (origin) => {
  const project = join(PROJECTS, origin);
  const installed = join(project, "node_modules/mrjoin");
  const command = (...args) => execute(project, [join(project, "node_modules/.bin/mrjoin"), ...args]);
  const write = (name, text) => writeFileSync(join(project, name), text);

  let filesAtFirst: string[];

  beforeAll(() => {
    mkdirSync(project, { recursive: true });
    write("package.json", "{}");
    run(project, "npm", "install", ...NPM_FLAGS, ORIGINS[origin]());
    filesAtFirst = readdirSync(installed, { recursive: true });
    write("word-count.ts", listing("README.md", "word-count.ts"));
    write("books", "to be or not to be");
    write("orders.csv", "customer_id,total\n007,12.50\n7,3\n");
    write("customers.csv", "customer_id,name\n007,Bond\n");
  });

  test("it holds what users need, and no more", () => {
    const names = ["CHANGELOG.md", "LICENSE", "README.md", "build", "dist", "docs", "examples", "package.json"];
    expect(readdirSync(installed).sort()).toEqual(names);
  });

  test.for(["reduce-side-join", "scalable-join"])("the %s of cities runs where it lies", async (name) => {
    const paths = [`${name}.ts`, "sample/cities.csv", "sample/regions.csv"];
    const result = await command("run", ...paths.map((path) => join(installed, "examples/cities", path)), name);
    expect(result.code, result.stderr).toBe(0);
    const lines = linesOf(readFolder(project, name));
    expect(lines).toHaveLength(8);
    expect(lines).toContain("München\tBayern");
  });

  test("a user's TypeScript job runs", async () => {
    expect(await command("run", "word-count.ts", "books", "words", "-q")).toMatchObject({ code: 0, stderr: "" });
    expect(linesOf(readFolder(project, "words"))).toEqual(["be\t2", "not\t1", "or\t1", "to\t2"]);
  });

  test("a job's failure names the user's own line", async () => {
    write("broken.ts", 'export default () => {\n  throw new Error("mine");\n};');
    expect((await command("run", "broken.ts")).stderr).toContain(`${join(project, "broken.ts")}:2`);
  });

  test("mrjoin join runs, with the packages that globs and encodings load late", async () => {
    const result = await command(
      "join",
      "ord*.csv",
      "customers.csv",
      "--on",
      "customer_id",
      "--encoding",
      "koi8-r",
      "-q",
    );
    expect(result).toMatchObject({ code: 0, stdout: "customer_id,total,name\n007,12.50,Bond\n", stderr: "" });
  });

  test("no run writes into the package", async () => {
    await command("join", "orders.csv", "customers.csv", "--on", "customer_id");
    await command("run", "word-count.ts", "books", "more-words");
    expect(readdirSync(installed, { recursive: true })).toEqual(filesAtFirst);
  });

  test.for([
    ["docs/api.md", "run.mjs", "4\n"],
    ["docs/join.md", "join.mjs", "1 without a customer\nBond 12.50\n"],
  ])("the script of %s runs", async ([page, name, stdout]) => {
    write(name, listing(page, name));
    const result = await execute(project, [process.execPath, name], { env: { FORCE_COLOR: "0" } });
    expect(result).toMatchObject({ code: 0, stdout, stderr: "" });
  });

  test.for([
    ["nodenext", "nodenext"],
    ["preserve", "bundler"],
  ])("its types check with --module %s, and refuse a misfit", async ([module, resolution]) => {
    write("join.mts", listing("docs/join.md", "join.mjs"));
    write("misfit.ts", 'import { Text } from "mrjoin";\n// @ts-expect-error\nnew Text(1);');
    const tsc = [process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit"];
    const options = ["--target", "es2022", "--module", module, "--moduleResolution", resolution];
    const result = await execute(project, [...tsc, ...options, "word-count.ts", "join.mts", "misfit.ts"]);
    expect(result).toMatchObject({ code: 0, stdout: "" });
  });
});

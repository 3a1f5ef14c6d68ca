// Sides of many small files, which share tasks.
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { scratch } from "../support/files.ts";
import { collector, joined, lines, STRATEGIES, TINY } from "./support.ts";

const RIGHT = `k,w\n${lines(40, (at) => `${at * 3},w${at}`)}`;
/** Some have no rows, and one is larger than a split. */
const TABLES = Array.from({ length: 60 }, (_, file) =>
  Array.from({ length: file === 30 ? 200 : file % 5 }, (_, row) => [(file * 7 + row) % 100, `"v\n${file}.${row}"`]),
);
const textOf = (rows, delimiter = ",") => lines(rows.length, (at) => rows[at].join(delimiter));

/** Every third file has another delimiter, and its columns the other way round. */
function folderOf(changed = {}) {
  const files = TABLES.map((rows, file) => {
    const table = [["k", "v"], ...rows];
    const turned = table.map((row) => row.toReversed());
    return [`l/${100 + file}.csv`, file % 3 === 2 ? textOf(turned, ";") : textOf(table)];
  });
  return scratch({ ...Object.fromEntries(files), "r.csv": RIGHT, ...changed });
}

describe.for(STRATEGIES)("by %s", (strategy) => {
  const options = { on: "k", full: true, order: "left", strategy, sizes: { ...TINY, table: 1e5 }, threads: 2 };

  test("small files give what one file of their rows gives", async () => {
    const [folder, output] = [folderOf(), collector()];
    const account = await join(`${folder}/l`, `${folder}/r.csv`, { ...options, output });
    const { text, left, right } = await joined(textOf([["k", "v"], ...TABLES.flat()]), RIGHT, options);
    expect(output.text).toBe(text);
    expect(account).toMatchObject({ left, right });
    expect(left.rows).toBe(320);
  });

  test("the first fault is named by its own file and line", async () => {
    const folder = folderOf({ "l/103.csv": "k,v\n1,a\nshort\n", "l/104.csv": "k,v\nshort\n" });
    await expect(join(`${folder}/l`, `${folder}/r.csv`, { ...options, output: collector() })).rejects.toMatchObject({
      file: expect.stringMatching(/103\.csv$/),
      line: 3,
    });
  });
});

test("a few hundred small files make one task", async () => {
  const files = Array.from({ length: 300 }, (_, file) => [`l/${file}.csv`, `k\n${file}\n`]);
  const folder = scratch({ ...Object.fromEntries(files), "r.csv": RIGHT });
  const stages = [];
  const options = { on: "k", strategy: "hash", output: collector(), onProgress: (progress) => stages.push(progress) };
  expect(await join(`${folder}/l`, `${folder}/r.csv`, options)).toMatchObject({ outputRows: 40 });
  // The other is the right side's.
  expect(stages[0]).toEqual({ stage: "map", done: 0, total: 2 });
});

describe("gzip files, several of which are inflated at once,", () => {
  // Earlier ones are larger, and so end later.
  const rows = Array.from({ length: 12 }, (_, file) => lines(file % 4 ? 2 : 50_000, (at) => `${file}_${at}`));
  const files = Object.fromEntries(rows.map((text, file) => [`l/${10 + file}.csv.gz`, gzipSync(`k\n${text}`)]));
  const run = (changed, output) => {
    const folder = scratch({ ...files, "r.csv": "k\n", ...changed });
    return join(`${folder}/l`, `${folder}/r.csv`, { on: "k", anti: true, memory: "1G", output });
  };

  test("keep their order", async () => {
    const output = collector();
    await run({}, output);
    expect(output.text).toBe(`k\n${rows.join("")}`);
  });

  test("fail with the first one's fault", async () => {
    const broken = { "l/14.csv.gz": files["l/14.csv.gz"].subarray(0, -9), "l/15.csv.gz": "not gzip" };
    await expect(run(broken, collector())).rejects.toThrow(/14\.csv\.gz: not a whole gzip file/);
  });
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { command, joined, lines, STRATEGIES, TINY } from "../join/support.ts";
import { CLI, execute } from "../support/command.ts";
import { DATA, hasData } from "../support/files.ts";

const table = (header, count, line) => `${header}\n${lines(count, line)}`;
const messages = ({ hints }) => hints.map(({ message }) => message);

describe.skipIf(!hasData)("MaxMind's 20,000 cities", () => {
  const cities = (options) =>
    joined(...["cities-20k.utf8.csv", "region_codes.csv"].map((name) => readFileSync(join(DATA, "maxmind", name))), {
      leftOn: "Country,Region",
      rightOn: "1,2",
      rightNoHeader: true,
      ...options,
    });

  test("get the case hint, and none about Namibia's NA", async () => {
    expect(messages(await cities())).toEqual(["19,062 more rows would match with `ignoreCase`"]);
  });

  test("miss mostly for region 00, once case is ignored", async () => {
    const { hints, unmatchedKeys } = await cities({ ignoreCase: true });
    expect(hints).toEqual([]);
    expect(unmatchedKeys.left.parts).toEqual([{ column: "Region", value: "00", rows: 319, isEstimate: false }]);
  });
});

const CAUSES = {
  "letter case": ["k\nAb\nÉ\nzz\nab\n", "k\nab\né\n", { on: "k" }, "2 more rows would match with `ignoreCase`"],
  "leading zeros": ["k\n1\n1\n2\n30\n", "k\n01\n02\n", { on: "k" }, "3 more rows would match with `numeric`"],
  "number spelling": ["k\n1.50\n-1e3\n7\n", "k\n1.5\n-1000\n", { on: "k" }, "2 more rows would match with `numeric`"],
  "case beside numbers that already match": [
    "a,b\nX,-0.050\nX,1200\nX,0\nX,1e40\n",
    "a,b\nx,-.05\nx,1.2e3\nx,0.0\nx,10e39\n",
    { on: "a,b", numeric: true },
    "4 more rows would match with `ignoreCase`",
  ],
  "case and zeros at once": [
    "a,b\nde,2\n",
    "a,b\nDE,02\n",
    { on: "a,b" },
    "1 more row would match with `ignoreCase` `numeric`",
  ],
  "outer spaces": ["k\n a\n", "k\na\n", { on: "k", exact: true }, "1 more row would match without `exact`"],
  "the order of key columns": [
    "a,b c,d\nx,1,p\ny,2,q\n",
    "e,f,g\n1,p,x\n2,q,y\n",
    { leftOn: "a,b c,d", rightOn: "e,f,g" },
    '2 more rows would match with the key columns in another order: {"leftOn":["b c","d","a"],"rightOn":["e","f","g"]}',
  ],
  "a marker against an empty part": [
    "a,b\nx,\\N\ny,1\n",
    "a,b\nx,\ny,1\n",
    { on: "a,b" },
    '1 more row would match with {"null":["\\\\N"],"matchEmpty":true}',
  ],
  "two markers, under --ignore-case": [
    "a,b\nx,NULL\n",
    "a,b\nX,N/A\n",
    { on: "a,b", ignoreCase: true },
    '1 more row would match with {"null":["NULL","N/A"],"matchEmpty":true}',
  ],
  "a row read as a header": [
    "k\n7\n7\n8\n",
    "7,a\n8,b\n",
    { leftOn: "k", rightOn: 1, rightHeader: true },
    '2 more left rows would match with `rightNoHeader`: the right header, "7,a", looks like a row',
  ],
};

test.for(Object.keys(CAUSES))("the hint for %s gains what it promises", async (cause) => {
  const [left, right, options, message] = CAUSES[cause];
  const before = await joined(left, right, options);
  expect(messages(before)).toEqual([message]);
  const after = await joined(left, right, { ...options, ...before.hints[0].options });
  expect(after.left.matched - before.left.matched).toBe(before.hints[0].rows);
});

test("right rows get a hint when every left row matches", async () => {
  const account = await joined("k\nab\n", "k\nab\nAB\nAb\n", { on: "k" });
  expect(messages(account)).toEqual(["2 more right rows would match with `ignoreCase`"]);
});

test("a marker without a counterpart is named, and its option moves those rows to the empty keys", async () => {
  const files = ["k\n1\nNULL\nNULL\n9\n", "k\n1\n"];
  const { hints } = await joined(...files, { on: "k" });
  expect(hints).toMatchObject([{ cause: "null", rows: 2, options: { null: ["NULL"] } }]);
  expect((await joined(...files, { on: "k", ...hints[0].options })).left).toMatchObject({ unmatched: 1, emptyKey: 2 });
});

test("a header read as a row is named, and its option leaves nothing unmatched", async () => {
  const files = ["id\n1\n2\n", "code,name\n1,a\n2,b\n"];
  const options = { leftOn: "id", rightOn: 1, rightNoHeader: true };
  const { hints } = await joined(...files, options);
  expect(hints).toMatchObject([{ cause: "header", side: "right" }]);
  expect((await joined(...files, { ...options, ...hints[0].options })).right.unmatched).toBe(0);
});

test.for([
  ["unrelated words", table("k", 3000, (at) => `Left${at}`), table("k", 3000, (at) => `right${at}`), "k"],
  ["unrelated numbers", table("k", 3000, (at) => `0${2 * at}`), table("k", 3000, (at) => 2 * at + 1), "k"],
  ["a few pairs that match the other way round", "a,b\n1,2\n3,4\n5,6\n8,7\n", "a,b\n1,2\n3,4\n5,6\n7,8\n", "a,b"],
  ["long keys that only start alike", `k\n${"A".repeat(300)}x\n`, `k\n${"a".repeat(240)}\n`, "k"],
])("%s get no hint", async ([, left, right, on]) => {
  expect((await joined(left, right, { on })).hints).toEqual([]);
});

test.for(STRATEGIES)("a few unmatched rows are counted exactly by %s", async (strategy) => {
  const left = table("k", 900, (at) => (at % 3 ? `k${at % 40}` : `lost${at % 9 ? 1 : 2}`));
  const right = table("k", 41, (at) => `k${at}`);
  const { unmatchedKeys } = await joined(left, right, { on: "k", strategy, sizes: TINY, threads: 2 });
  expect(unmatchedKeys.left.keys).toEqual([
    { key: ["lost1"], rows: 200, isEstimate: false },
    { key: ["lost2"], rows: 100, isEstimate: false },
  ]);
  expect(unmatchedKeys.right.keys).toEqual([{ key: ["k40"], rows: 1, isEstimate: false }]);
});

test.for(STRATEGIES)("estimates by %s are close, marked, and the same on any number of threads", async (strategy) => {
  // Of 60,000 rows, 20,000 share one lost key, 12,000 differ in case, and 8,000 have lost keys of their own.
  const left = table("k", 60_000, (at) =>
    at < 20_000 ? "lost" : at < 32_000 ? `K${at}` : at < 40_000 ? `x${at}` : `k${at}`,
  );
  const right = table("k", 60_000, (at) => `k${at}`);
  const run = (threads) =>
    joined(left, right, { on: "k", strategy, threads, sizes: { split: 20_000, partition: 50_000, exact: 0 } });
  const account = await run(1);
  expect(await run(3)).toEqual(account);
  const [[top], [hint]] = [account.unmatchedKeys.left.keys, account.hints];
  expect([top.key, top.isEstimate, hint.isEstimate]).toEqual([["lost"], true, true]);
  expect(Math.abs(top.rows / 20_000 - 1)).toBeLessThan(0.25);
  expect(Math.abs(hint.rows / 12_000 - 1)).toBeLessThan(0.25);
});

test.for([1, 6])(
  "a side too large to search whole gives a true figure or none, with %d rows a key",
  async (repeats) => {
    const keys = 120_000 / repeats;
    const left = table("k", 40_000, (at) => (at % 2 ? `K${(at * 7919) % keys}` : `lost${at}`));
    const right = table("k,v", 120_000, (at) => `k${(at * 7919) % keys},${"v".repeat(60)}`);
    expect((await joined(left, right, { on: "k" })).hints[0]).toMatchObject({ rows: 20_000, isEstimate: false });
    const [large] = (await joined(left, right, { on: "k", sizes: { exact: 0 } })).hints;
    expect([large.rows, large.message]).toEqual([undefined, "some more rows would match with `ignoreCase`"]);
  },
);

test.for([
  ["a,b c\nx,1\n", "e,f\n1,x\n", ["--left-on", "a,b c", "--right-on", "e,f"], "--left-on 'b c,a' --right-on e,f"],
  ["a,b\nx,\\N\n", "a,b\nx,N/A\n", ["--on", "a,b"], "with --null '\\N' --null N/A --match-empty"],
])("the command's hint is quoted for a shell (%#)", async ([left, right, args, advice]) => {
  const { stderr } = await command({ l: left, r: right }, ["l", "r", ...args]);
  expect(stderr).toContain(`${advice}\n`);
});

test("the summary shows keys as text, and --stats holds the findings even with -q", async () => {
  const files = { "l.csv": "k\nx\x1b[2J\nx\x1b[2J\nA\n", "r.csv": "k\na\n" };
  const { stderr } = await command(files, "l.csv r.csv --on k");
  expect(stderr.split("\n").slice(3)).toEqual([
    'unmatched left keys, most frequent: "x\\u001b[2J" (2 rows)',
    'unmatched right keys: "a"',
    "hint: 1 more row would match with --ignore-case",
    "",
  ]);
  const { read } = await command(files, "l.csv r.csv --on k -q --stats s.json");
  expect(JSON.parse(read("s.json")).hints).toMatchObject([{ cause: "case", rows: 1 }]);
});

describe("without --on", () => {
  const orders = (key) => table(`id,${key},total`, 60, (at) => `${at + 1000},c${at % 20},${at % 7}`);

  test.for([
    ["a shared name", orders("customer"), table("customer,name", 20, (at) => `c${at},n${at}`), "--on customer"],
    [
      "values, over a shared name that has none in common",
      orders("it's $(who)"),
      table("id,name", 20, (at) => `C${at},n${at}`),
      "--left-on 'it'\\''s $(who)' --right-on id --ignore-case",
    ],
    [
      "two columns of a file without a header",
      table("land,town,area", 60, (at) => `l${at % 4},t${at},a${at % 5}`),
      lines(20, (at) => `l${at % 4},a${at % 5},n${at}`),
      "--left-on land,area --right-on 1,2 --right-no-header",
    ],
  ])("%s gives a command that a shell runs", async ([, left, right, options]) => {
    const { code, stderr, folder } = await command({ "my l.csv": left, "r.csv": right }, [
      "my l.csv",
      "r.csv",
      "--left",
    ]);
    const proposed = stderr.split("\n")[1].trim();
    expect([code, proposed]).toEqual([2, `mrjoin join 'my l.csv' r.csv --left ${options}`]);
    const script = `mrjoin() { "$NODE" "$CLI" "$@"; }; ${proposed}`;
    const pasted = await execute(folder, ["sh", "-c", script], { env: { NODE: process.execPath, CLI } });
    expect(pasted.stderr).toContain("left:   60 rows = 60 matched");
  });

  test.for(["r.csv", "absent.csv"])("%s, which offers nothing, gives the plain error", async (right) => {
    const { code, stderr } = await command({ "l.csv": "a\nx\n", "r.csv": "b\ny\n" }, ["l.csv", right]);
    expect([code, stderr]).toEqual([
      2,
      "mrjoin: name the key columns with --on, or with both --left-on and --right-on\n",
    ]);
  });

  test("the library proposes options", async () => {
    await expect(joined("a\nx\n", "a\nx\n", {})).rejects.toThrow('{"on":["a"]}');
  });
});

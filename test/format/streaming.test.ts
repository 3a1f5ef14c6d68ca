// A long pipe or compressed file passes through the disk in pieces, and gives the result that a plain file gives.

import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { PassThrough, Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { join } from "../../dist/index.js";
import { collector, joined, lines } from "../join/support.ts";
import { CLI, execute, WORD_COUNT } from "../support/command.ts";
import { readFolder, scratch } from "../support/files.ts";

const PIECE = 200_000;
const sizes = { piece: PIECE, split: 30_000 };
const ROWS = 60_000;
/** Most line breaks are inside quotes, so a piece that ended at any line break would cut a row. */
const row = (at) => `${at % 70},"line\r\n${at},x\r\n""é""\r\n"`;
const LEFT = `id,note\n${lines(ROWS, row)}`;
const RIGHT = `id,name\n${lines(100, (at) => `${(at % 60) * 2},n${at}`)}`;

function streamOf(text, onChunk = () => {}) {
  const bytes = Buffer.from(text);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += 10_007) {
      onChunk(at);
      yield bytes.subarray(at, at + 10_007);
    }
  }
  return chunks();
}

async function streamed(left, right, options) {
  const output = collector();
  const path = joinPath(scratch({ "r.csv": right }), "r.csv");
  return { ...(await join(left, path, { on: "id", sizes, ...options, output })), text: output.text };
}

const sorted = (text) => text.split("\n").sort().join("\n");

test.for([
  {},
  { full: true, threads: 2 },
  { anti: true, threads: 1 },
  { strategy: "hash" },
  { order: "key" },
  { maxRows: 1e9 },
  { leftSkipFooter: 4 },
  { sizes: { ...sizes, table: 1000 }, strategy: "broadcast" },
])("a stream gives what a file gives, under %j", async (options) => {
  const expected = await joined(LEFT, RIGHT, { on: "id", ...options, sizes: undefined });
  const actual = await streamed(streamOf(LEFT), RIGHT, options);
  const normal = options.strategy === "hash" ? sorted : String;
  expect(normal(actual.text) === normal(expected.text)).toBe(true);
  for (const part of ["left", "right", "outputRows", "multiplied"]) expect(actual[part]).toEqual(expected[part]);
});

test.for([
  ["gzip", (text) => gzipSync(text), {}],
  ["zstd", (text) => zstdCompressSync(text), {}],
  ["UTF-16", (text) => Buffer.from(text, "utf16le"), { leftEncoding: "utf-16le" }],
])("a file in %s gives what a plain one gives", async ([, encode, options]) => {
  const expected = await joined(LEFT, RIGHT, { on: "id" });
  const actual = await joined(encode(LEFT), RIGHT, { on: "id", sizes, ...options });
  expect(actual.text === expected.text).toBe(true);
});

describe("two compressed sides", () => {
  const right = `id,name\n${lines(50_000, (at) => `${at < 100 ? at : -at},name ${at}`)}`;
  const options = { on: "id", full: true, strategy: "hash" };

  test("give what plain files give, in the same order on any number of threads", async () => {
    const expected = await joined(LEFT, right, options);
    const packed = (threads) => joined(gzipSync(LEFT), zstdCompressSync(right), { ...options, sizes, threads });
    const [one, two] = [await packed(1), await packed(2)];
    expect(one.text === two.text).toBe(true);
    expect(sorted(one.text) === sorted(expected.text)).toBe(true);
    expect([one.left, one.right]).toEqual([expected.left, expected.right]);
  });

  test("are opened again to measure an output that a key at their ends makes enormous", async () => {
    const side = gzipSync(`k,v\n${lines(40_000, (at) => `${at},value`)}${lines(20_000, () => "hot,value")}`);
    const folder = scratch({ "side.gz": side });
    const [path, stop] = [joinPath(folder, "side.gz"), new AbortController()];
    const output = new Writable({ write: () => stop.abort(new Error("enough")) });
    const said = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    onTestFinished(() => said.mockRestore());
    await expect(join(path, path, { on: "k", sizes, output, signal: stop.signal })).rejects.toThrow("enough");
    expect(said.mock.calls.join()).toContain("400,040,000");
  });
});

test("the output does not depend on how a stream's bytes arrive", async () => {
  const folder = scratch({ "r.csv": RIGHT });
  async function bytesFrom(left) {
    await join(left, joinPath(folder, "r.csv"), { on: "id", sizes, output: joinPath(folder, "out.csv.gz") });
    return readFileSync(joinPath(folder, "out.csv.gz"));
  }
  expect((await bytesFrom(streamOf(LEFT))).equals(await bytesFrom(Readable.from([LEFT])))).toBe(true);
});

test("rows come out while most of the input has not arrived", async () => {
  let [arrived, arrivedAtFirstRows] = [0, undefined];
  const output = new Writable({
    write(chunk, _encoding, done) {
      if (chunk.length > 100) arrivedAtFirstRows ??= arrived;
      done();
    },
  });
  const left = streamOf(LEFT, (at) => (arrived = at));
  await join(left, joinPath(scratch({ "r.csv": RIGHT }), "r.csv"), { on: "id", sizes, output });
  expect(arrivedAtFirstRows).toBeLessThan(2 * PIECE);
  expect(arrived).toBeGreaterThan(8 * PIECE);
});

test("a row that is longer than a piece is read whole", async () => {
  const left = `id,note\n${lines(40_000, (at) => (at % 15_000 === 9000 ? `0,"${"a\n".repeat(PIECE)}"` : `0,${at}`))}`;
  const { text } = await streamed(streamOf(left), "id\n0\n");
  expect(text === left).toBe(true);
});

describe("a fault in a later piece names its line", () => {
  const lineAfter = 2 + 4 * ROWS;

  test.for([
    ["a short row", "1\n", `:${lineAfter}: `],
    ["an unclosed quote", '1,"a\n', `:${lineAfter}: `],
    ["a second table", "\nnote,id\n", new RegExp(`:${lineAfter + 1}: .*line 1\\b`)],
  ])("%s", async ([, fault, message]) => {
    const left = LEFT + fault + lines(30_000, () => "1,aaaaaaaaaaaaaaaaaa");
    await expect(streamed(streamOf(left), RIGHT)).rejects.toThrow(message);
  });

  test("a row that is set aside", async () => {
    const badRows = collector();
    await streamed(streamOf(`${LEFT}1\n${lines(ROWS, row)}2\n`), RIGHT, { badRows });
    expect(badRows.text.match(/stream,\d+/g)).toEqual([`stream,${lineAfter}`, `stream,${2 * lineAfter - 1}`]);
  });
});

test("a compressed file that is cut short after its first pieces fails the join", async () => {
  const cut = gzipSync(LEFT).subarray(0, -2000);
  await expect(joined(cut, RIGHT, { on: "id", sizes })).rejects.toThrow("not a whole gzip file");
});

test("two streams with one writer do not wait for each other", async () => {
  const [left, right] = [new PassThrough(), new PassThrough()];
  void pipeline(streamOf(LEFT), left).then(() => right.end(RIGHT));
  const { outputRows } = await join(left, right, { on: "id", sizes, output: collector() });
  expect(outputRows).toBe((await joined(LEFT, RIGHT, { on: "id" })).outputRows);
});

test("an abort ends the wait for a later piece", async () => {
  const stop = new AbortController();
  const left = new Readable({ read: () => {} });
  left.push(LEFT);
  left.on("data", () => setTimeout(() => stop.abort(new Error("enough")), 300)).pause();
  await expect(streamed(left, RIGHT, { signal: stop.signal })).rejects.toThrow("enough");
});

describe.skipIf(process.platform !== "linux")("with no room for a whole copy", () => {
  const MEGABYTES = 150;
  const member = gzipSync(`${"7 ".padEnd(1023, "x")}\n`.repeat(1024));
  const files = { "in.gz": Buffer.concat(Array(MEGABYTES).fill(member)), "r.csv": "8 y\n" };
  /** No file may pass 100 MB. */
  const run = (folder, args) =>
    execute(folder, ["bash", "-c", 'ulimit -f 102400; exec "$@"', "-", process.execPath, CLI, ...args]);

  test("a join reads all of a longer input", async () => {
    const folder = scratch(files);
    await run(folder, "join in.gz r.csv --on 1 -d space --no-header --stats stats.json".split(" "));
    expect(JSON.parse(readFileSync(joinPath(folder, "stats.json"), "utf8")).left.unmatched).toBe(MEGABYTES * 1024);
  });

  test("so does a job", async () => {
    const folder = scratch(files);
    expect((await run(folder, ["run", WORD_COUNT, "in.gz", "out"])).code).toBe(0);
    expect(Object.values(readFolder(folder, "out")).join("")).toContain(`7\t${MEGABYTES * 1024}\n`);
  });
});

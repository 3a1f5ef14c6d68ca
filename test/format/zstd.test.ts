// Every frame of a zstd file is read, and anything else is refused, wherever the chunks of the file end.

import { buffer } from "node:stream/consumers";
import { constants, createZstdCompress, zstdCompressSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { decompress } from "../../src/format/unpack/decompress.ts";
import { command } from "../join/support.ts";

const ROWS = "a\n".repeat(500);
const params = { [constants.ZSTD_c_checksumFlag]: 1 };
const [FIRST, SECOND] = [zstdCompressSync(ROWS), zstdCompressSync("b\n", { params })];
const SKIPPABLE = Buffer.from("502a4d1803000000010203", "hex");

describe.for([1, 7, FIRST.length, FIRST.length + 1, 1000])("in chunks of %i bytes", (size) => {
  async function* chunksOf(parts) {
    const bytes = Buffer.concat([FIRST, ...parts]);
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  async function read(parts) {
    const chunks = decompress("zstd", "a.zst", chunksOf(parts), { chunkBytes: 100, windowBytes: 2 ** 23 });
    return (await Array.fromAsync(chunks, String)).join("");
  }

  test.for([
    ["a second frame", [SECOND]],
    ["an empty frame", [zstdCompressSync(""), SECOND]],
    ["skippable frames", [SKIPPABLE, SECOND, SKIPPABLE]],
  ])("%s is read", async ([, parts]) => {
    expect(await read(parts)).toBe(`${ROWS}b\n`);
  });

  test("a frame that is cut short anywhere is refused", async () => {
    for (const frame of [SECOND, SKIPPABLE])
      for (let end = 1; end < frame.length; end++)
        await expect(read([frame.subarray(0, end)])).rejects.toThrow("a.zst: not a whole zstd file");
  });

  test.for([
    ["text", Buffer.from("b,c\n")],
    ["padding", Buffer.alloc(9)],
    ["a wrong checksum", SECOND.with(-1, SECOND.at(-1) ^ 1)],
  ])("%s is refused", async ([, part]) => {
    await expect(read([part])).rejects.toThrow("a.zst: not a whole zstd file");
  });
});

const run = (left, more = "") => command({ l: left, r: "id\n1\n" }, `l r --on id ${more}`.trim());

test("a file may start with a skippable frame", async () => {
  expect((await run(Buffer.concat([SKIPPABLE, zstdCompressSync("id\n1\n")]))).stdout).toBe("id\n1\n");
});

test("a window must fit in the memory", async () => {
  const stream = createZstdCompress({ params: { [constants.ZSTD_c_windowLog]: 27 } });
  // A frame keeps its window only if its size is not known in advance.
  stream.write("id\n");
  stream.flush(() => stream.end("1\n"));
  const long = await buffer(stream);
  expect((await run(long, "--memory 256M")).stderr).toMatch(/l: it needs a zstd window of over 32 MB.*raise --memory/);
  expect((await run(long, "--memory 1G")).stdout).toBe("id\n1\n");
});

test("an endless line stops the copy", async () => {
  const bomb = Buffer.concat(Array(10_000).fill(zstdCompressSync(Buffer.alloc(2 ** 24, "x"))));
  expect((await run(bomb, "--memory 128M")).stderr).toContain("l:1: a record is longer than");
});

// What follows a gzip member is read or refused, wherever the chunks of the file end.
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { decompress } from "../../src/format/unpack/decompress.ts";

const ROWS = "a\n".repeat(500);
const [FIRST, SECOND] = [gzipSync(ROWS), gzipSync("b\n")];
const ZEROS = Buffer.alloc(100);

describe.for([1, 7, FIRST.length, FIRST.length + 1, 1000])("in chunks of %i bytes", (size) => {
  async function* chunksOf(parts) {
    const bytes = Buffer.concat([FIRST, ...parts]);
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  async function* copied(chunks) {
    for await (const chunk of chunks) yield Buffer.from(chunk);
  }
  const read = (parts) => text(copied(decompress("gzip", "a.gz", chunksOf(parts), { chunkBytes: 100 })));

  test.for([
    ["a second member", [SECOND], "b\n"],
    ["an empty member", [gzipSync(""), SECOND], "b\n"],
    ["padding", [SECOND, ZEROS], "b\n"],
    ["one zero", [Buffer.alloc(1)], ""],
  ])("%s is read", async ([, parts, more]) => {
    expect(await read(parts)).toBe(ROWS + more);
  });

  test.for([
    ["a member after padding", [ZEROS, SECOND]],
    ["a member after one zero", [Buffer.alloc(1), SECOND]],
    ["a byte after padding", [ZEROS, Buffer.from("x")]],
    ["text", [Buffer.from("b,c\n")]],
    ["one byte", [Buffer.from("\n")]],
    ["the first byte of a member", [SECOND.subarray(0, 1)]],
    ["a member without its end", [SECOND.subarray(0, -1)]],
  ])("%s is refused", async ([, parts]) => {
    await expect(read(parts)).rejects.toThrow(/^a\.gz: .*get a fresh copy/);
  });
});

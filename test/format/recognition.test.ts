// What a file holds is decided by --format, then by its first bytes, and then by its name.
import { join as joinPath } from "node:path";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { join } from "../../dist/index.js";
import { INPUT_FORMATS } from "../../src/format/formats.ts";
import { InputOpener } from "../../src/format/input-opener.ts";
import { collector, command } from "../join/support.ts";
import { runJob, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";

const LEFT = "id,a\n1,x\n2,y\n";
const RIGHT = "id,b\n2,z\n";
const JOINED = "id,a,b\n2,y,z\n";
const bytes = (text) => Buffer.from(text, "latin1");
const PARQUET = bytes("PAR1\x15\x04\x15\x10");
const BZIP2 = bytes("BZh91AY&SY\xe5\x9f\x1c\xaa\0\0\x05\xd9\x80");
const ORC = bytes("ORC\x11\0\0\n\x06\x12\x04\x08\x02P\0");
const TAR = Buffer.concat([bytes("a.csv".padEnd(257, "\0")), bytes("ustar\x0000".padEnd(767, "\0"))]);

const run = (name, left, ...more) => command({ [name]: left, r: RIGHT }, ["--on", "id", ...more, "--", name, "r"]);

async function formatOf(name, content, options) {
  const folder = scratch({ [name]: content });
  using opener = new InputOpener({ tempDir: folder, memory: 2 ** 28, recordLimit: { bytes: 2 ** 20 } });
  const [file] = await opener.open(joinPath(folder, name), { encoding: "utf8", native: ["utf8"], ...options });
  return file.format;
}

test.for([
  ["a.named", LEFT, {}, "named"],
  ["a.named.gz", gzipSync(LEFT), {}, "named"],
  ["a.named.bgz", gzipSync(LEFT), {}, "named"],
  ["a.named", gzipSync(LEFT), {}, "named"],
  ["a.named.gz", zstdCompressSync(LEFT), {}, "named"],
  ["a.named.gz.ZST", zstdCompressSync(gzipSync(LEFT)), {}, "named"],
  ["a.named", PARQUET, {}, "parquet"],
  ["a.gz", PARQUET, {}, "parquet"],
  ["a.csv.gz", gzipSync(PARQUET), {}, "parquet"],
  ["a.named", PARQUET, { format: "csv" }, "csv"],
  ["a.orc", ORC, { format: "csv" }, "csv"],
  ["a.gz", LEFT, { format: "csv" }, "csv"],
  ["a.csv.gz", gzipSync(LEFT), { format: "named" }, "named"],
  ["a.named", LEFT, { expectedFormat: "text" }, "text"],
  ["a.xls", LEFT, {}, "csv"],
])("%# %s has its format", async ([name, content, options, format]) => {
  INPUT_FORMATS.named = { ...INPUT_FORMATS.csv, fileNames: /\.named$/ };
  expect(await formatOf(name, content, options)).toBe(format);
});

describe.for([
  ["gzip", gzipSync],
  ["zstd", zstdCompressSync],
])("%s is known by its first bytes", ([, pack]) => {
  test("on standard input, around UTF-16", async () => {
    const input = pack(Buffer.from(`\ufeff${LEFT}`, "utf16le"));
    expect((await command({ r: RIGHT }, "- r --on id", { input })).stdout).toBe(JOINED);
  });

  test("in a stream that reuses one byte of memory", async () => {
    async function* oneByOne() {
      const chunk = Buffer.alloc(1);
      for (const byte of pack(LEFT)) yield chunk.fill(byte);
    }
    const output = collector();
    await join(oneByOne(), joinPath(scratch({ r: RIGHT }), "r"), { on: "id", output });
    expect(output.text).toBe(JOINED);
  });

  test("in a job", async () => {
    const { files } = await runJob(scratch({ words: pack("a b a\n") }), WORD_COUNT, ["words"]);
    expect(files["part-r-00000"]).toBe("a\t2\nb\t1\n");
  });
});

test.for(["BZh91AY&SY", "ORC", "PAR1", "PK", "BMI", "MZ", "SEQ", "SQLite", "%PDF", "GIF89a"])(
  "text that starts with %s is text, with Hive's delimiter and padding too",
  async (name) => {
    const { stdout } = await run("l", `${name}\x01id\nx\x012\n\0\0\0`, "--left-delimiter", "\\001");
    expect(stdout).toBe(`${name}\x01id\x01b\nx\x012\x01z\n`);
  },
);

test.for([
  ["it's.csv.bz2", BZIP2, "compressed with bzip2, which cannot be read; unpack it with: bzip2 -dk 'it'\\''s.csv.bz2'"],
  ["-x", bytes("\xfd7zXZ\0\0\x04\xe6"), "xz -dk ./-x"],
  ["a", bytes("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0\0>\0\x03\0"), "soffice --headless --convert-to xlsx a"],
  ["a.xls", "<html><table><tr><td>id", "HTML or XML under a workbook's name"],
  ["a", ORC, "the ORC format"],
  ["a b", bytes("Obj\x01\x04\x16avro.schema"), "fastavro 'a b' > 'a b.jsonl'"],
  ["a", bytes("SEQ\x06\x19org.apache"), "SequenceFile"],
  ["a.snappy", bytes("\0\0\0\x0d\0\0\0\x0f\x0d0id"), "hadoop fs -text a.snappy"],
  ["a.tgz", gzipSync(TAR), "tar -xkf a.tgz"],
  ["a.gz", gzipSync(BZIP2), "bzip2 -dk FILE"],
  ["a", bytes("%PDF-1.7\n%\xe2\xe3\n1 0 obj\n"), "a PDF document"],
  ["a", bytes("\xff\xd8\xff\xe0\0\x10JFIF\0"), "image/jpeg"],
])("%# %s is refused by its format's name", async ([name, content, message]) => {
  const { code, stderr } = await run(name, content);
  expect(stderr).toContain(`${name}: this file is`);
  expect(stderr).toContain(message);
  expect(code).toBe(1);
});

test("--format does not hide an unknown compression", async () => {
  expect((await run("a", BZIP2, "--format", "csv")).stderr).toContain("bzip2");
});

test("a side's own format comes first, and tsv means tabs", async () => {
  const { stdout } = await run("l.jsonl", "a,b\tid\nx,y\t2\n", "--format", "csv", "--left-format", "tsv");
  expect(stdout).toBe("a,b\tid\tb\nx,y\t2\tz\n");
});

test("a refused pipe need not end", async () => {
  const onStart = (child) =>
    child.stdin.write(gzipSync(Buffer.concat([BZIP2, crypto.getRandomValues(Buffer.alloc(9000))])));
  expect((await command({ r: RIGHT }, "- r --on id", { input: null, onStart })).stderr).toContain("bzip2");
});

test("compression may not nest without end", async () => {
  const nested = Array.from({ length: 5 }).reduce((inner) => gzipSync(inner), LEFT);
  expect((await run("l", nested)).stderr).toContain("l: it is packed more than 4 times over");
});

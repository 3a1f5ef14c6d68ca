// A zip archive is read as a folder of its files, or is refused.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { InputOpener } from "../../src/format/input-opener.ts";
import { chunksOf } from "../../src/fs/file-ref.ts";
import { command, lines } from "../join/support.ts";
import { execute, MEASURED, peakMegabytes, runJob, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";
import { mockHdfs } from "../support/webhdfs.ts";
import { zip } from "../support/zip.ts";

const ROWS = `id,a\n${lines(40, (at) => `${at},x`)}`;
const RIGHT = "id\n1\n2\n3\n4\n";
const ONE_FILE = zip({ "a.csv": ROWS });
const JOINED = "id,a\n1,x\n2,x\n3,x\n4,x\n";
const fixture = (name) => readFileSync(new URL(`archives/${name}`, import.meta.url));
const run = (archive, ...more) =>
  command({ "l.zip": archive, r: RIGHT }, ["l.zip", "r", "--on", "id", "--order", "left", ...more]);

/** A copy of an archive with one of its first directory entry's numbers changed. */
function patched(archive, offset, size, value) {
  const copy = Buffer.from(archive);
  copy.writeUIntLE(value, copy.indexOf("PK\x01\x02") + offset, size);
  return copy;
}
const [METHOD, CHECKSUM, SIZE] = [10, 16, 24];

test("members are read in a folder's order, each by its own bytes, without the hidden ones", async () => {
  const { stdout, stderr } = await run(
    zip({
      "d.csv": "a;id\nfourth;4\n",
      "d\\3.zip": zip({ inner: "id,a\n3,third\n" }, { method: "zstd" }),
      "./d/2.csv.gz": gzipSync("id,a\n2,second\n"),
      "d/1.csv": Buffer.from("\ufeffid,a\n1,first\n", "utf16le"),
      "d/": "",
      "empty.csv": "",
      ...Object.fromEntries(
        ["__MACOSX/d/1.csv", "d/.DS_Store", "_SUCCESS", "d/_temporary/a", "a._COPYING_", "~$a.xlsx"].map((name) => [
          name,
          "junk\0",
        ]),
      ),
    }),
  );
  expect(stdout).toBe("id,a\n1,first\n2,second\n3,third\n4,fourth\n");
  expect(stderr).not.toContain("Warning");
});

test.for([
  ["stored", zip({ a: ROWS }, { method: "store" })],
  ["zip64", fixture("zip64.zip")],
  ["written to a pipe", fixture("streamed.zip")],
  ["in gzip", gzipSync(ONE_FILE)],
])("an archive that is %s is read", async ([, archive]) => {
  expect((await run(archive)).stdout).toBe(JOINED);
});

test("an archive is read from standard input and from HDFS", async () => {
  expect((await command({ r: RIGHT }, "- r --on id --order left", { input: ONE_FILE })).stdout).toBe(JOINED);
  const hdfs = await mockHdfs();
  hdfs.add("/l", { permission: "644", data: ONE_FILE });
  const args = ["hdfs:///l", "r", "--on", "id", "--order", "left", ...hdfs.args];
  expect((await command({ r: RIGHT }, args)).stdout).toBe(JOINED);
});

test("a job reads an archive", async () => {
  const { files } = await runJob(scratch({ words: zip({ one: "a b\n", two: "a" }) }), WORD_COUNT, ["words"]);
  expect(files["part-r-00000"]).toBe("a\t2\nb\t1\n");
});

const BLANK_LINES = "\n".repeat(2 ** 22);

test.for([
  ["a bad row", zip({ "d/é.csv": "id,a\n1,x\n2\n3,x\n" }), "l.zip/d/é.csv:3: 1 field"],
  ["a name that moves the cursor", zip({ "\x1b[2J": "" }), "l.zip/\\u001b[2J: is empty"],
  ["no members", zip({}), "l.zip: no files in this archive"],
  ["only hidden members", zip({ _a: ROWS }), "names that start with . or _ are left out"],
  [
    "one name twice",
    zip([
      ["a", ROWS],
      ["./a", ROWS],
    ]),
    'more than one file named "a"',
  ],
  ["a password", fixture("encrypted.zip"), "l.zip/a.csv: this file is encrypted"],
  ["a link", fixture("link.zip"), "l.zip/link.csv: this is a link"],
  ["Deflate64", patched(ONE_FILE, METHOD, 2, 9), "compressed with Deflate64, which cannot be read; unpack"],
  ["a wrong checksum", patched(ONE_FILE, CHECKSUM, 4, 1), "l.zip/a.csv: not a whole zip file (its checksum is wrong)"],
  ["more bytes than stated", patched(ONE_FILE, SIZE, 4, 9), "its size is not the one stated"],
  ["no end", ONE_FILE.subarray(0, -30), "l.zip: not a whole zip file"],
  ["text", ROWS, "drop .zip from its name"],
  ["compression upon compression", zip({ b: zip({ c: BLANK_LINES }) }), "l.zip/b: it would unpack to over 2,000 times"],
  ["an OpenDocument file", zip({ mimetype: "", "content.xml": "" }), "soffice --headless --convert-to xlsx l.zip"],
])("an archive with %s is refused", async ([, archive, message]) => {
  const { code, stderr } = await run(archive);
  expect(stderr).toContain(message);
  expect(code).toBe(1);
});

test("an archive that is cut short or has a changed byte gives its true contents or a DataError", async () => {
  const archive = zip({ a: ROWS, b: "id\n" });
  const folder = scratch();
  async function read(bytes) {
    using opener = new InputOpener({ tempDir: folder, memory: 2 ** 28, recordLimit: { bytes: 2 ** 20 } });
    const options = { encoding: "utf8", native: ["utf8"] };
    const files = await opener.openStream("l", ReadableStream.from([bytes]), options);
    const texts = files.map(async ({ ref }) => (await Array.fromAsync(chunksOf(ref), String)).join(""));
    return (await Promise.all(texts)).sort().join("");
  }
  const expected = await read(archive);
  expect(expected).toBe(`id\n${ROWS}`);
  for (let at = "PK\x03\x04".length; at < archive.length; at++) {
    await expect(read(archive.subarray(0, at))).rejects.toMatchObject({ name: "DataError" });
    for (const bits of [1, 3, 0x80]) {
      const outcome = await read(archive.with(at, archive[at] ^ bits)).catch(({ name }) => name);
      expect([expected, "DataError"], `byte ${at}`).toContain(outcome);
    }
  }
});

test.runIf(process.platform === "linux")("an endless line is refused within the memory", async () => {
  const folder = scratch({ l: zip({ a: Buffer.alloc(2 ** 27, "x") }), r: RIGHT });
  const { stderr } = await execute(folder, [...MEASURED, "join", "l", "r", "--on", "id", "--memory", "128M"]);
  expect(stderr).toContain("l/a:1: a record is longer than");
  expect(peakMegabytes(stderr)).toBeLessThan(128);
});

test("an archive's list of files must fit in the memory", async () => {
  const archive = zip(
    Array.from({ length: 33_000 }, (_, at) => [`${at}`, ""]),
    { method: "store" },
  );
  expect((await run(archive, "--memory", "128M")).stderr).toContain("it lists 33,000 files");
});

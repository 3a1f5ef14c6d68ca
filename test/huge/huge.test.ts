// Inputs, spill files and outputs whose positions pass 32 bits. Needs 9 GB of temporary space.
import { appendFileSync, closeSync, openSync, readSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fixture, mrjoin, runJob } from "../support/command.ts";
import { linesOf, scratch } from "../support/files.ts";

const ROW_BYTES = 2 ** 18;
const ROWS = 2 ** 32 / ROW_BYTES + 100;
const HEADER = "k,v\n";
const keyOf = (row) => String(row).padStart(5, "0");
const everyRow = (make) => Array.from({ length: ROWS }, (_, row) => make(row));

/** `huge` is sparse: each row is a key, and then NULs. `keys` has each key once. */
function inputs() {
  const folder = scratch({ huge: HEADER, keys: `k\n${everyRow(keyOf).join("\n")}\n` });
  const fd = openSync(join(folder, "huge"), "r+");
  for (let row = 0; row <= ROWS; row++) {
    writeSync(fd, row < ROWS ? `\n${keyOf(row)},` : "\n", HEADER.length - 1 + row * ROW_BYTES);
  }
  closeSync(fd);
  return folder;
}

// One thread, so that one spill file holds it all.
test.for(["--strategy broadcast", "--order key --threads 1"])(
  "a join with %s writes every row in its place",
  async (way) => {
    const folder = inputs();
    const result = await mrjoin(folder, `join huge keys --on k -o out -q --memory 512M ${way}`.split(" "));
    expect(result).toMatchObject({ code: 0, stderr: "" });
    expect(statSync(join(folder, "out")).size).toBe(HEADER.length + ROWS * ROW_BYTES);
    const fd = openSync(join(folder, "out"));
    const start = Buffer.alloc(7);
    const starts = everyRow((row) =>
      start.toString("latin1", 0, readSync(fd, start, 0, 7, HEADER.length - 1 + row * ROW_BYTES)),
    );
    closeSync(fd);
    expect(starts).toEqual(everyRow((row) => `\n${keyOf(row)},`));
  },
);

test("a gzip input is joined beyond 4 GB of its contents", async () => {
  // A gzip file may be many members, so one packed filler serves every row.
  const filler = gzipSync(Buffer.alloc(ROW_BYTES));
  const members = everyRow((row) => [gzipSync(`${keyOf(row)},`), filler, gzipSync(`,${row}\n`)]).flat();
  const folder = scratch({
    "huge.gz": Buffer.concat([gzipSync("k,v,row\n"), ...members]),
    keys: `k\n${everyRow(keyOf).join("\n")}\n`,
  });
  expect(await mrjoin(folder, "join huge.gz keys --on k --select k,row -q".split(" "))).toMatchObject({
    code: 0,
    stderr: "",
    stdout: `k,row\n${everyRow((row) => `${keyOf(row)},${row}\n`).join("")}`,
  });
});

test("a fault past 4 GB is reported at its line", async () => {
  const folder = inputs();
  appendFileSync(join(folder, "huge"), "1,2,3\n");
  const { stderr } = await mrjoin(folder, "join huge keys --on k --anti".split(" "));
  expect(stderr).toContain(`huge:${ROWS + 2}: 3 fields`);
});

test("a job shuffles every line, and knows its offset", async () => {
  const { files, stderr } = await runJob(
    inputs(),
    fixture("offsets"),
    ["huge"],
    ["-q", "--threads", "1", "--memory", "1G"],
  );
  expect(stderr).toBe("");
  expect(linesOf(files)).toEqual(["0\tk,v", ...everyRow((row) => `${HEADER.length + row * ROW_BYTES}\t${keyOf(row)}`)]);
});

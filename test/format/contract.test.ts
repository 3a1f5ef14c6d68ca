// A format that is not text joins through the contract alone: it takes one object and one line in the table.
import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { INPUT_FORMATS } from "../../src/format/formats.ts";
import { RowBatch } from "../../src/format/row-batch.ts";
import { join } from "../../src/index.ts";
import { ROW_BEFORE, ROW_ENDS, ROW_FLAGS, ROW_IRREGULAR } from "../../src/kernel/layout.ts";
import { STRATEGIES, TINY } from "../join/support.ts";
import { scratch } from "../support/files.ts";

// A row is two fields of three bytes, each followed by a byte of padding. There are no line breaks and no header.
const [FIELD_BYTES, ROW_BYTES, COLUMNS] = [4, 8, 2];
const BATCH_ROWS = 16;
const nextRowStart = (offset) => Math.ceil(offset / ROW_BYTES) * ROW_BYTES;

function open(file, layout, { kernel, index, window }) {
  let [start, position, end] = [0, 0, 0];
  return {
    layout,
    index,
    skippedLines: 0,
    seek(from, to) {
      [position, end] = [from, Math.min(file.size, nextRowStart(to))];
    },
    async next() {
      if (position >= end) return false;
      this.rows = Math.min(BATCH_ROWS, (end - position) / ROW_BYTES);
      this.batchBytes = this.rows * ROW_BYTES;
      [start, position] = [position, position + this.batchBytes];
      await file.read(kernel.view(window.address, this.batchBytes), start);
      for (let row = 0; row < this.rows; row++) {
        const words = kernel.words.subarray(index / 4 + row * (ROW_ENDS + COLUMNS));
        words[ROW_FLAGS] = ROW_IRREGULAR;
        words[ROW_BEFORE] = window.address + row * ROW_BYTES - 1;
        words.set([words[ROW_BEFORE] + FIELD_BYTES, words[ROW_BEFORE] + ROW_BYTES], ROW_ENDS);
      }
      return true;
    },
    copyBatch() {
      const bytes = Buffer.from(kernel.view(window.address, this.batchBytes));
      const words = kernel.words.slice(index / 4, index / 4 + this.rows * (ROW_ENDS + COLUMNS));
      return new RowBatch(bytes, words, this.rows, COLUMNS, { offset: start, address: window.address }, "utf8");
    },
    offsetOf: (address) => start + address - window.address,
    lineAt: async (offset) => offset / ROW_BYTES + 1,
    async prefetch() {},
    guessRowStart: async (offset) => nextRowStart(offset),
    findRowStart: async (range) => nextRowStart(range.end),
    [Symbol.dispose]: file[Symbol.dispose],
  };
}

INPUT_FORMATS.fixed = {
  fileNames: /\.fixed$/,
  isBinary: true,
  inspect: async () => ({
    format: "fixed",
    encoding: "utf8",
    columns: COLUMNS,
    names: ["id", "code"],
    start: 0,
    skippedLines: 0,
  }),
  splitsOf: INPUT_FORMATS.text.splitsOf,
  open,
};

async function joinFixed(rows, options) {
  const folder = scratch({
    "l.fixed": rows
      .flat()
      .map((field) => `${field}\0`)
      .join(""),
    "r.csv": "id,name\n100,a\nabc,b\n399,c\n",
  });
  const [left, right, output] = ["l.fixed", "r.csv", "out.csv"].map((name) => joinPath(folder, name));
  const account = await join(left, right, { on: "id", output, threads: 1, sizes: TINY, ...options });
  return { account, text: readFileSync(output, "utf8") };
}

const ROWS = Array.from({ length: 300 }, (_, row) => [String(100 + row), "x,y"]).concat([["ABC", "zzz"]]);

test.for(STRATEGIES)("rows of another format are joined by %s, and get hints", async (strategy) => {
  const { account, text } = await joinFixed(ROWS, { strategy, order: "left" });
  expect(text).toBe('id,code,name\n100,"x,y",a\n399,"x,y",c\n');
  expect(account.left).toMatchObject({ rows: 301, matched: 2, unmatched: 299 });
  expect(account.hints).toMatchObject([{ cause: "case", rows: 1 }]);
});

test("an error names the places that the format gives", async () => {
  await expect(joinFixed([...ROWS, ROWS[4]], { validate: "1:1" })).rejects.toThrow(
    /l\.fixed:302: .*"104".*l\.fixed:5,/,
  );
});

test("a compressed file of a binary format is not taken for one long line", async () => {
  const folder = scratch({ "l.fixed.gz": gzipSync("100\0abc\0".repeat(1000)), "r.csv": "id\n100\n" });
  const options = { on: "id", maxRecord: "1K", dryRun: true };
  expect((await join(joinPath(folder, "l.fixed.gz"), joinPath(folder, "r.csv"), options)).outputRows).toBe(1000);
});

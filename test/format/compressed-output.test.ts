import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { FileOutputFormat, JobDriver, join, ZStandardCodec } from "mrjoin";
import { describe, expect, test } from "vitest";
import { textJob } from "../jobs/text-job.ts";
import { command, lines, STRATEGIES, TINY } from "../join/support.ts";
import { defines, runJob, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";

const duckdb = await (await DuckDBInstance.create()).connect();

/** The text of a file, as a reader other than ours decompresses it. */
async function decompressed(path) {
  const sql = "FROM read_csv($1, header=false, delim='\x01', quote='', auto_detect=false, columns={line: 'VARCHAR'})";
  return (await duckdb.runAndReadAll(sql, [path]))
    .getRows()
    .map(([line]) => `${line}\n`)
    .join("");
}

const FILES = {
  "l.csv": `k,a\n${lines(500, (at) => `${at},"x,${at}"`)}`,
  "r.csv": `k,b\n${lines(400, (at) => `${at},y`)}`,
};

describe("a join", () => {
  test.for(STRATEGIES.flatMap((strategy) => [".gz", ".zst"].map((ending) => [strategy, ending])))(
    "by %s writes %s in many blocks",
    async ([strategy, ending]) => {
      const folder = scratch(FILES);
      const at = (name) => joinPath(folder, name);
      const outputs = { output: at(`out.csv${ending}`), unmatchedLeft: at(`lost.tsv${ending}`) };
      await join(at("l.csv"), at("r.csv"), { on: "k", order: "left", strategy, sizes: TINY, threads: 2, ...outputs });
      expect(await decompressed(outputs.output)).toBe(`k,a,b\n${lines(400, (at) => `${at},"x,${at}",y`)}`);
      const lost = `k\ta\n${lines(100, (at) => `${400 + at}\tx,${400 + at}`)}`;
      expect((await decompressed(outputs.unmatchedLeft)).split("\n").sort()).toEqual(lost.split("\n").sort());
    },
  );

  test("with no rows and no header writes a valid empty file", async () => {
    const { code, folder } = await command({ a: "1\n", b: "2\n" }, "a b --no-header --on 1 -o out.gz");
    expect(code).toBe(0);
    expect(readFileSync(joinPath(folder, "out.gz")).subarray(0, 2)).toEqual(gzipSync("").subarray(0, 2));
    expect(await decompressed(joinPath(folder, "out.gz"))).toBe("");
  });

  test.for([
    ["l.tsv", "out.csv", "id,a\n1,x\n"],
    ["l.tsv", "out.txt", "id\ta\n1\tx\n"],
    ["l.csv", "out.csv", "id\ta\n1\tx\n"],
  ])("from %s with tabs to %s has the right delimiter", async ([left, output, text]) => {
    const { read } = await command(
      { [left]: "id\ta\n1\tx\n", "r.csv": "id\n1\n" },
      `${left} r.csv --on id -o ${output}`,
    );
    expect(read(output)).toBe(text);
  });

  test("says in a dry run that the size is that of plain CSV", async () => {
    const { stderr } = await command({ "l.csv": "id\n1\n" }, "l.csv l.csv --on id --dry-run -o out.parquet");
    expect(stderr).toContain("5 B as CSV; not written");
  });

  test("takes --output-format over the name, and --output-delimiter over both", async () => {
    const files = { "l.csv": "k,a\n1,x\n", "r.csv": "k\n1\n" };
    expect((await command(files, "l.csv r.csv --on k --output-format tsv")).stdout).toBe("k\ta\n1\tx\n");
    expect((await command(files, "l.csv r.csv --on k --output-format csv -o o.orc")).read("o.orc")).toBe("k,a\n1,x\n");
    expect((await command(files, "l.csv r.csv --on k --output-delimiter ; -o o.tsv")).read("o.tsv")).toBe("k;a\n1;x\n");
  });

  test.for(["-o out.csv.bz2", "-o out.XLSX", "-o out.json.gz", "--unmatched-left out.zip", "-o out.parquet.gz"])(
    "refuses %s before it opens an input",
    async (output) => {
      const { code, stderr, folder } = await command({}, `missing.csv missing.csv --on k ${output}`);
      expect([code, readdirSync(folder)]).toEqual([2, []]);
      expect(stderr).toContain(`cannot write ${output.split(" ")[1]}`);
    },
  );
});

describe("a job", () => {
  const COMPRESS = { "mapreduce.output.fileoutputformat.compress": true };
  const CODEC = "mapreduce.output.fileoutputformat.compress.codec";

  test.for([
    [".gz", COMPRESS],
    [".zst", { "mapred.output.compress": true, "mapred.output.compression.codec": ZStandardCodec }],
  ])("writes %s parts, which a later run may replace", async ([ending, settings]) => {
    const folder = scratch({ in: "a b a" });
    const run = () => runJob(folder, WORD_COUNT, ["in"], ["--overwrite", ...defines(settings)]);
    expect([(await run()).code, (await run()).code]).toEqual([0, 0]);
    expect(readdirSync(joinPath(folder, "out"))).toEqual(["_SUCCESS", `part-r-00000${ending}`]);
    expect(await decompressed(joinPath(folder, `out/part-r-00000${ending}`))).toBe("a\t2\nb\t1\n");
  });

  test("does not replace a part that the user compressed", async () => {
    const folder = scratch({ in: "a" });
    await runJob(folder, WORD_COUNT, ["in"]);
    writeFileSync(joinPath(folder, "out/part-r-00000.gz"), gzipSync("kept"));
    expect((await runJob(folder, WORD_COUNT, ["in"], ["--overwrite"])).stderr).toContain('holds "part-r-00000.gz"');
  });

  test("refuses a codec that is not written", async () => {
    const settings = defines({ ...COMPRESS, [CODEC]: "org.apache.hadoop.io.compress.BZip2Codec" });
    const { code, stderr } = await runJob(scratch({ in: "a" }), WORD_COUNT, ["in"], settings);
    expect([code, stderr]).toEqual([2, expect.stringContaining("GzipCodec")]);
  });

  test("gives plain lines in the test driver", async () => {
    const job = textJob(["in", "out"]);
    FileOutputFormat.setOutputCompressorClass(job, ZStandardCodec);
    expect(job.getConfiguration().get(CODEC)).toBe(ZStandardCodec);
    expect((await new JobDriver(job).withInput("in", "a 1").run()).output).toEqual(["a\t1"]);
  });
});

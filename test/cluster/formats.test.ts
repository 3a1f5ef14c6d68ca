import { gzipSync, zstdCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { parquetOf, query } from "../format/parquet/duckdb.ts";
import { lines } from "../join/support.ts";
import { defines, mrjoin, runJob, WORD_COUNT } from "../support/command.ts";
import { ROOT, readFolder, scratch } from "../support/files.ts";
import { client, leftovers, NO_RETRIES, newUser, ON_YARN, runOnYarn, succeed, uploaded } from "./support.ts";

const IN_CONTAINERS = defines({ "mrjoin.client.unpack.size": "1" });
const COMPRESSED = defines({ "mapreduce.output.fileoutputformat.compress": true });
const CONVERT = `${ROOT}bench/convert-job.ts`;
const table = (first) => `id,note\n${lines(3000, (at) => `${first + at},"é\n${at}"`)}`;
const RIGHT = `id,name\n${lines(5000, (at) => `${2 * at},ü${at}`)}`;

test("containers unpack the compressed and re-encoded files of a join, and nothing is left", async () => {
  const files = {
    "l1.csv.gz": gzipSync(table(0)),
    "l2.csv": table(3000),
    "l3.csv.zst": zstdCompressSync(table(6000)),
    "r.csv": Buffer.from(RIGHT, "latin1"),
  };
  const folder = scratch(files);
  const home = await uploaded(folder, ...Object.keys(files));
  const user = newUser();
  const args = ["--on", "id", "--right-encoding", "windows-1252"];
  const onCluster = [...ON_YARN, ...IN_CONTAINERS, "--user", user];
  const { stdout, stderr } = await succeed(folder, ["join", `${home}/l*`, `${home}/r.csv`, ...args, ...onCluster]);
  expect(stderr.match(/running "unpacking /g)).toHaveLength(2);
  expect(stdout === (await mrjoin(folder, ["join", "l*", "r.csv", ...args])).stdout).toBe(true);
  expect(await leftovers(user)).toEqual([]);
});

test("so they do for a job", async () => {
  const folder = scratch({ "in.txt.gz": gzipSync(table(0)) });
  const home = await uploaded(folder, "in.txt.gz");
  const { files, stderr } = await runOnYarn(scratch(), WORD_COUNT, [`${home}/in.txt.gz`], IN_CONTAINERS);
  expect(stderr).toContain('running "unpacking ');
  expect(files).toEqual((await runJob(folder, WORD_COUNT, ["in.txt.gz"])).files);
});

test("a join of JSON Lines with a late field and Parquet, into Parquet, is the same on both runners", async () => {
  const folder = scratch({
    "l.jsonl": `${lines(40_000, (at) => JSON.stringify({ id: at, tags: [at, "é"] }))}{"id":2,"late":true}\n`,
    "r.parquet": await parquetOf("SELECT 2 * i AS id, i / 8 AS price, {n: [i]} AS more FROM range(30000) t(i)"),
  });
  const home = await uploaded(folder, "l.jsonl", "r.parquet");
  const args = ["--on", "id", "--full", "--strategy", "hash", "--memory", "1G"];
  const inputs = [`${home}/l.jsonl`, `${home}/r.parquet`];
  await succeed(folder, ["join", ...inputs, ...args, "-o", "there.parquet", ...ON_YARN, "--map-size", "700K"]);
  await mrjoin(folder, ["join", "l.jsonl", "r.parquet", ...args, "-o", "here.parquet"]);
  const rowsIn = (name) => query(`FROM '${folder}/${name}.parquet'`);
  const rows = await rowsIn("there");
  expect(rows).toHaveLength(50_001);
  expect(rows).toEqual(await rowsIn("here"));
});

test.for([
  ["parquet", "jsonl", ["part-m-00000.gz"]],
  ["jsonl", "parquet", ["part-m-00000.parquet"]],
])("a job from %s to %s is the same on both runners", async ([from, to, parts]) => {
  const [jsonl, parquet] = [lines(99, (at) => `{"n":${at}}`), await parquetOf("SELECT i AS n FROM range(99) t(i)")];
  const folder = scratch({ jsonl, parquet });
  const run = (output) => ["run", CONVERT, from, output, from, to, '{"n":"integer"}', ...COMPRESSED];
  await succeed(folder, [...run("there"), ...ON_YARN]);
  await mrjoin(folder, run("here"));
  expect(Object.keys(readFolder(folder, "there"))).toEqual(["_SUCCESS", ...parts]);
  expect(readFolder(folder, "there")).toEqual(readFolder(folder, "here"));
});

test("a damaged file that a container unpacks is named", async () => {
  const folder = scratch({ "l.csv.gz": gzipSync(table(0)).subarray(0, -99), "r.csv": RIGHT });
  const home = await uploaded(folder, "l.csv.gz");
  const args = ["--on", "id", ...ON_YARN, ...IN_CONTAINERS, ...NO_RETRIES];
  const { code, stderr } = await client(folder, ["join", `${home}/l.csv.gz`, "r.csv", ...args]);
  expect(stderr).toContain(`mrjoin: ${home}/l.csv.gz: not a whole gzip file`);
  expect(code).toBe(1);
});

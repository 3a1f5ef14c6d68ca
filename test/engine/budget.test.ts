// The arithmetic of `--memory`. What a process really takes is measured by `npm run bench -- limits`.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { footprintOf } from "../../src/engine/footprint.ts";
import { PROCESS_BYTES } from "../../src/engine/memory-budget.ts";
import { RunIndex } from "../../src/engine/runs.ts";
import { KB, MB } from "../../src/errors/sizes.ts";
import { longestLineBound } from "../../src/format/text/longest-line.ts";
import { JoinBudget, OUTPUT_COPIES, RECORD_COPIES, RUN_COPIES } from "../../src/join/plan/budget.ts";
import { Configuration } from "../../src/mapreduce/api/configuration.ts";
import { JobBudget } from "../../src/mapreduce/submit/job-budget.ts";

const memories = fc.integer({ min: 128, max: 1300 }).map((megabytes) => megabytes * MB);
const filesOf = (count, layout = { columns: 2 }, size = 100) =>
  Array.from({ length: count }, (_, at) => ({ ref: { name: `in/${at}.csv`, size }, layout }));
const sideOf = (files) => ({ files, bytes: files.reduce((bytes, { ref }) => bytes + ref.size, 0) });
const joinBudget = (memory) => new JoinBudget({ memory, threads: 64 }, true, false);
const jobBudget = (memory, more) =>
  new JobBudget(new Configuration({ "mrjoin.memory": memory, "mrjoin.threads": 64, ...more }), false);
const inMemory = (text) => ({ name: "in", size: text.length, bytes: Buffer.from(text) });

test("a join's buffers and longest record fit in a share, and the shares in the limit", () => {
  const property = fc.property(memories, fc.integer({ min: 0, max: 36 }), fc.nat(20), (memory, power, thousands) => {
    const sides = [sideOf(filesOf(1, undefined, 2 ** power)), sideOf(filesOf(1 + 500 * thousands))];
    const budget = joinBudget(memory).withInputs(sides);
    const inputBytes = sides[0].bytes + sides[1].bytes;
    const { table, run, output, split } = budget.sizesFor(inputBytes);
    const longest = Math.min(inputBytes, budget.recordLimit.bytes);
    expect(table + RUN_COPIES * run + OUTPUT_COPIES * output + RECORD_COPIES * longest).toBeLessThanOrEqual(
      budget.room,
    );
    // Two packed rows, each with a copy of its key, make a table.
    expect(table).toBeGreaterThan(4 * longest);
    const files = footprintOf(sides[1].files, split).bytes;
    expect(PROCESS_BYTES + budget.threads * (budget.share + files)).toBeLessThanOrEqual(memory);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a job's heaps and sort buffers fit in the limit, with the largest sort buffer too", () => {
  const property = fc.property(memories, fc.constantFrom(0.5, 1, 2), (memory, factor) => {
    const sortMegabytes = (factor * jobBudget(memory).sortBytes) / MB;
    const { resources, sortBytes } = jobBudget(memory, { "mapreduce.task.io.sort.mb": sortMegabytes });
    const thread = 24 * MB + resources.userCode.heapBytes + 1.5 * sortBytes;
    expect(PROCESS_BYTES + resources.threads * thread).toBeLessThanOrEqual(memory + 1);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("many files cost a thread, and then the run, with a message that names a limit that is enough", async () => {
  const files = filesOf(50_000);
  const sides = [sideOf(files), sideOf(filesOf(1))];
  expect([joinBudget("200M").threads, joinBudget("200M").withInputs(sides).threads]).toEqual([2, 1]);
  expect(() => joinBudget("128M").withInputs(sides)).toThrow("at least 160M for 50,001 input files, not 128 MB");
  expect(joinBudget("160M").withInputs(sides).threads).toBe(1);
  await expect(jobBudget("128M").withInputs(files, MB)).rejects.toThrow("at least 232M for 50,000 input files");
  expect((await jobBudget("232M").withInputs(files, MB)).threads).toBe(1);
  expect(() => jobBudget("128M").assertFilesFit(files.map(({ ref }) => ref.name))).toThrow("232M");
});

test("a header counts once however many files share it", () => {
  const layout = () => ({ columns: 20_000, names: Array(20_000).fill("name") });
  const shared = filesOf(10, layout());
  expect(footprintOf(shared, MB)).toMatchObject({ bytes: 2 * MB, cause: "inputs with 20,000 columns" });
  const distinct = shared.map((file) => ({ ...file, layout: layout() }));
  expect(footprintOf(distinct, MB)).toMatchObject({ bytes: 32 * MB, cause: "inputs with 200,000 columns" });
});

test("the runs of a huge input cost a thread, but never the join", () => {
  const sides = [sideOf(filesOf(1, undefined, 2 ** 40)), sideOf(filesOf(1))];
  expect(["128M", "256M", "1G"].map((memory) => joinBudget(memory).withInputs(sides).threads)).toEqual([1, 1, 2]);
});

test("ordinary inputs change nothing in a budget", () => {
  const budget = joinBudget("256M");
  const fitted = budget.withInputs([sideOf(filesOf(500)), sideOf(filesOf(500))]);
  expect([fitted.share, fitted.threads, fitted.recordLimit]).toEqual([budget.share, 2, budget.recordLimit]);
});

test("a job gives up a thread for long lines only if its input has some", async () => {
  const budgetFor = (text) => jobBudget("256M").withInputs([{ ref: inMemory(text), layout: { columns: 1 } }], MB);
  const short = "a short line\n".repeat(200_000);
  expect(await budgetFor(short)).toMatchObject({ threads: 2, recordLimit: { bytes: 1.5 * MB } });
  const { threads, recordLimit } = await budgetFor(`${short}${"x".repeat(7e6)}\n${short}`);
  expect(threads).toBe(1);
  expect(recordLimit.bytes).toBeGreaterThan(7e6);
  expect((await budgetFor("x".repeat(20e6))).recordLimit.bytes).toBeLessThan(10 * MB);
});

test("the bound on the longest line is never too low, and at most a stride too high", async () => {
  const lengths = fc.array(fc.oneof(fc.nat(20), fc.nat(40 * KB)), { minLength: 1 });
  const stride = fc.integer({ min: 1, max: 20 * KB });
  const property = fc.asyncProperty(lengths, stride, fc.constantFrom("\n", "\r"), async (lengths, stride, end) => {
    const bound = await longestLineBound([inMemory(lengths.map((size) => "x".repeat(size)).join(end))], stride, MB);
    expect(bound).toBeGreaterThanOrEqual(Math.max(...lengths));
    expect(bound).toBeLessThanOrEqual(Math.max(...lengths) + stride + 1);
  });
  await fc.assert(property, { seed: 1 });
});

test("an index of so many runs that few entries are cached still finds every segment", () => {
  const [runs, partitions] = [20_000, 7];
  const bounds = Float64Array.from({ length: runs * partitions * 2 }, (_, at) => at);
  const readSpill = (_file, into, position) => into.set(new Uint8Array(bounds.buffer, position, into.length));
  const list = Array.from({ length: runs }, (_, run) => ({ file: 0, index: run * partitions * 16 }));
  const index = new RunIndex({ readSpill }, list, partitions);
  for (let partition = 0; partition < partitions; partition++) {
    const starts = index.segments(partition).map(({ start }) => start);
    expect(starts.every((start, run) => start === 2 * (run * partitions + partition))).toBe(true);
    expect(starts).toHaveLength(runs);
  }
});

import { join } from "node:path";
import * as fc from "fast-check";
import { Configuration, loadJob } from "mrjoin";
import { expect, test } from "vitest";
import { HELD_KEY_BYTES } from "../../src/mapreduce/shuffle/key-buffer.ts";
import randomJob, { KEYS } from "../jobs/random.ts";
import { fixture } from "../support/command.ts";
import { readFolder, scratch } from "../support/files.ts";
import { quietly } from "../support/quietly.ts";

const letters = fc.constantFrom("a", "b", "\0", "é", "\uffff", "😀");
const words = fc.oneof(
  fc.string({ unit: letters, maxLength: 4 }),
  fc.string({ unit: letters, maxLength: 2 }).map((end) => "a".repeat(126) + end),
);
const values = fc.oneof(
  { weight: 200, arbitrary: fc.string({ minLength: 1 }) },
  // Longer than a merge's window.
  { weight: 1, arbitrary: fc.constant("v".repeat(40_000)) },
);
const records = fc.tuple(words, fc.oneof(fc.integer({ min: -6, max: 6 }), fc.integer()), values);
const lines = fc.array(fc.array(records, { maxLength: 6 }), { maxLength: 120, size: "max" });
const plans = fc.record({
  key: fc.constantFrom(...Object.keys(KEYS)),
  descending: fc.boolean(),
  grouped: fc.boolean(),
  combined: fc.boolean(),
  taken: fc.constantFrom(null, null, 1, 3),
});
const settings = fc.record({
  "mapreduce.job.reduces": fc.constantFrom(1, 2, 5, 19),
  "mapreduce.input.fileinputformat.split.maxsize": fc.constantFrom(100, 1000, 1e6),
  "mapreduce.task.io.sort.mb": fc.constantFrom(0.0001, 0.004, 1),
  "mapreduce.task.io.sort.factor": fc.constantFrom(2, 3, 100),
  "mrjoin.memory": fc.constantFrom("128M", "1G"),
  "mrjoin.threads": fc.integer({ min: 1, max: 3 }),
});

/** MapReduce as the textbook has it: map all, sort stably, group neighbours. */
function model(input, { key, descending, grouped }) {
  const { of, coarse } = KEYS[key];
  const mapped = input.flat().map(([word, number, value]) => [of(word, number), value]);
  mapped.sort(([a], [b]) => (descending ? b.compareTo(a) : a.compareTo(b)));
  const groups = new Map();
  for (const [key, value] of mapped) {
    const name = JSON.stringify((grouped ? coarse(key.get()) : key).get());
    if (!groups.has(name)) groups.set(name, [key.get(), []]);
    groups.get(name)[1].push([key.get(), value]);
  }
  return [...groups.values()];
}

/** A combiner may have joined any of a key's neighbouring values, so only their whole text can be compared. */
function joinValues(seen) {
  const texts = new Map();
  for (const [key, value] of seen) texts.set(JSON.stringify(key), (texts.get(JSON.stringify(key)) ?? "") + value);
  return [...texts];
}

function agreesWithModel(build, numRuns, inputs = lines, limits = settings) {
  const property = fc.property(inputs, plans, limits, async (input, drawn, settings) => {
    const plan = { ...drawn, taken: drawn.combined ? null : drawn.taken };
    const folder = scratch({ in: input.map((line) => JSON.stringify(line)).join("\n") });
    const conf = new Configuration({ ...settings, plan: JSON.stringify(plan) });
    await (await build([join(folder, "in"), join(folder, "out")], conf)).waitForCompletion();

    const show = ([key, seen]) => JSON.stringify([key, plan.combined ? joinValues(seen) : seen]);
    const expected = model(input, plan).map(([key, seen]) => show([key, seen.slice(0, plan.taken ?? undefined)]));
    const parts = Object.values(readFolder(folder, "out")).map((text) =>
      text
        .split("\n")
        .slice(0, -1)
        .map((line) => show(JSON.parse(line))),
    );
    expect(parts.flat().sort()).toEqual(expected.toSorted());
    for (const part of parts) {
      const own = new Set(part);
      expect(part).toEqual(expected.filter((group) => own.has(group)));
    }
  });
  return fc.assert(property, { seed: numRuns, numRuns, endOnFailure: true });
}

test("random jobs agree with a plain MapReduce on one thread", async () => {
  await quietly(() => agreesWithModel(randomJob, 200));
});

test("random jobs agree with a plain MapReduce on several threads", async () => {
  await agreesWithModel((args, conf) => loadJob(fixture("random"), args, conf), 25);
});

test("so do jobs with enough distinct keys to grow the hash table and fill the radix sort's buckets", async () => {
  const many = fc.nat().map((seed) =>
    Array.from({ length: 10_000 }, (_, i) => {
      const number = Math.imul(seed + (i % 8000), 0x9e3779b1);
      return [[`${i % 2 ? "a shared start " : ""}${number.toString(7)}`, number, `${i} `]];
    }),
  );
  const limits = fc.record({
    "mapreduce.job.reduces": fc.constantFrom(1, 3),
    "mapreduce.task.io.sort.mb": fc.constantFrom(0.2, 8),
  });
  await quietly(() => agreesWithModel(randomJob, 12, many, limits));
});

test("so do jobs with keys that are too long for a merge to hold", async () => {
  const lengths = fc.constantFrom(1, HELD_KEY_BYTES - 1, HELD_KEY_BYTES, 100_000);
  const keys = fc
    .tuple(lengths, fc.string({ unit: letters, maxLength: 2 }))
    .map(([size, end]) => "a".repeat(size) + end);
  const line = fc.array(fc.tuple(keys, fc.integer({ min: -1, max: 1 }), values), { maxLength: 3 });
  await quietly(() => agreesWithModel(randomJob, 40, fc.array(line, { maxLength: 12, size: "max" })));
});

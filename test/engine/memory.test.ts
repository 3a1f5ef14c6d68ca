import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PAIRS } from "../jobs/suite.ts";
import { defines, fixture, runJob } from "../support/command.ts";
import { ROOT, scratch } from "../support/files.ts";

const GROWTHS = ["objects", "array", "numbers", "map", "set", "properties", "string", "doubling", "blocks"];
const PLACES = { mapper: "in.txt:4: HogMapper", reducer: 'key "b2": HogReducer' };

describe.for(Object.entries(PLACES))("a %s that fills its heap is named", ([role, place]) => {
  test.for(GROWTHS)("growing by %s", async (growth) => {
    const options = [...defines({ case: role, growth }), "--memory", "256M"];
    const result = await runJob(scratch({ "in.txt": PAIRS }), fixture("hog"), ["in.txt"], options);
    expect(result.stderr).toMatch(new RegExp(`^mrjoin: ${place} ran out of heap memory.*--memory\n$`));
    expect(result).toMatchObject({ code: 1, files: undefined });
  });
});

test("a region too large for the reduce-side join streams through the scalable one", async () => {
  const folder = scratch({ cities: "de,x,Some Town,02,,0,0\n".repeat(1e6), regions: "DE,02,Bayern\n" });
  const run = (name) =>
    runJob(folder, join(ROOT, "examples/cities", name), ["cities", "regions"], ["--memory", "128M"]);
  expect((await run("reduce-side-join.ts")).stderr).toContain('key "de,02": BufferingReducer ran out of heap memory');
  expect((await run("scalable-join.ts")).stderr).toMatch(/Reduce output records +1,000,000\n/);
});

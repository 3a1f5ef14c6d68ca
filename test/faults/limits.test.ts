// Input far past a limit is refused without being read to its end, or held in memory.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { execute, MEASURED, peakMegabytes } from "../support/command.ts";
import { ROOT } from "../support/files.ts";
import { expectUntouched, site } from "./support.ts";

const LIMIT_MB = 192;
/** Sparse, so it takes no room. No test could read it all. */
const ENDLESS = 2 ** 40;
const CITIES = join(ROOT, "examples/cities");
const HEAD = `Country,City,AccentCity,Region,Population,Latitude,Longitude\n${"de,a,A,02,,0,0\n".repeat(10)}`;
const bomb = () => Buffer.concat([gzipSync(HEAD), ...Array(10_000).fill(gzipSync(Buffer.alloc(2 ** 20, "x")))]);

const CALLS = {
  job: (input) => ["run", `${CITIES}/scalable-join.ts`, input, `${CITIES}/sample/regions.csv`, "out", "--overwrite"],
  join: (input) => ["join", input, "in", "--left-on", "City", "--right-on", "id", "-o", "out/part-r-00000"],
};

describe.runIf(process.platform === "linux").for(Object.keys(CALLS))("a %s refuses, within --memory,", (kind) => {
  test.for([
    ["a first line without end", "bad", () => "City,", /bad:1: a record is longer than/],
    ["a later line without end", "bad", () => HEAD, /bad:12: a record is longer than/],
    ["a quote that never closes", "bad", () => `${HEAD}de,"\n\n`, /bad:12: a quote opens here and does not close/],
    ["a million columns", "bad", () => `${HEAD}de${",".repeat(1e6)}\n`, /bad:12: a row has over 100,000 columns/],
    ["a gzip bomb", "bad.gz", bomb, /bad.gz:12: a record is longer than/],
    ["a device without end", "/dev/zero", undefined, /zero:1: a record is longer than/],
  ])("%s", async ([, name, start, message]) => {
    const folder = site(start && { [name]: start() });
    if (name === "bad") truncateSync(join(folder, name), ENDLESS);
    const options = ["--memory", `${LIMIT_MB}M`, "--temp-dir", "tmp"];
    const { code, stderr } = await execute(folder, [...MEASURED, ...CALLS[kind](name), ...options]);
    expect(stderr.split("\n")[0]).toMatch(message);
    expect(code).toBe(1);
    expect(peakMegabytes(stderr)).toBeLessThan(LIMIT_MB);
    expectUntouched(folder);
  });
});

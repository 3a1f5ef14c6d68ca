import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CRAMPED, defines, runJob } from "../support/command.ts";
import { DATA, hasData, linesOf, ROOT, scratch } from "../support/files.ts";

const SAMPLE_DIGEST = "c48b660a005ac8f325fb093f13903f8ea6eb7eceffccadebd54f8c4ff9f87a22";
const UNIX_DIGEST = "712069aa0002299e56da09d7f6cb28eda3181d9f0c26668a99e3e94fcc8bc621";
const MAXMIND = [
  { file: "cities-20k.latin1.txt", encoding: "latin1", digest: SAMPLE_DIGEST, joined: 19_062, unmatched: 938 },
  { file: "cities-20k.utf8.csv", encoding: "utf-8", digest: SAMPLE_DIGEST, joined: 19_062, unmatched: 938 },
  { file: "cities-unix.txt", encoding: "latin1", digest: UNIX_DIGEST, joined: 31_738, unmatched: 0 },
];
const SETTINGS = [1, 2, 7].flatMap((reducers) => [false, true].map((spilling) => ({ reducers, spilling })));

const [CITIES, REGIONS] = ["cities", "regions"].map((name) =>
  readFileSync(join(ROOT, `examples/cities/sample/${name}.csv`), "utf8"),
);
const JOINED = [
  "São Paulo\tSao Paulo",
  "München\tBayern",
  "Nürnberg\tBayern",
  "Köln\tNordrhein-Westfalen",
  "Orléans\tCentre",
  "Tours\tCentre",
  "Bristol\tBristol, City of",
  "Washington\tDistrict of Columbia",
];

function digestOf(lines) {
  const sorted = lines.map((line) => Buffer.from(`${line}\n`)).sort(Buffer.compare);
  return createHash("sha256").update(Buffer.concat(sorted)).digest("hex");
}

describe.for(["reduce-side-join", "scalable-join"])("%s", (name) => {
  const job = join(ROOT, `examples/cities/${name}.ts`);
  const run = ({ cities = CITIES, regions = REGIONS }, options = []) =>
    runJob(scratch({ "cities.csv": cities, "regions.csv": regions }), job, ["cities.csv", "regions.csv"], options);

  describe.skipIf(!hasData).each(MAXMIND)("on $file", ({ file, encoding, digest, joined, unmatched }) => {
    test.for(SETTINGS)("with $reducers reducers, spilling: $spilling", async ({ reducers, spilling }) => {
      const inputs = [file, "region_codes.csv"].map((input) => join(DATA, "maxmind", input));
      const options = ["--encoding", encoding, "--reducers", `${reducers}`, ...defines(spilling ? CRAMPED : {})];
      const { files, stderr } = await runJob(scratch(), job, inputs, options);
      expect(linesOf(files)).toHaveLength(joined);
      expect(digestOf(linesOf(files))).toBe(digest);
      expect(linesOf(files, "unmatched")).toHaveLength(unmatched);
      expect(Object.keys(files).filter((part) => part.startsWith("part-r-"))).toHaveLength(reducers);
      expect(Number(/Spills +(\d+)/.exec(stderr)[1]) > 20).toBe(spilling);
    });
  });

  test("a city without a region is set aside, counted and reported once", async () => {
    const { files, stderr } = await run({});
    expect(linesOf(files)).toEqual(JOINED);
    expect(linesOf(files, "unmatched")).toEqual(["Atlantis\tgr,00"]);
    expect(stderr).toMatch(/Without a region +1\n/);
    expect(stderr.match(/warning.*/g)).toEqual([
      expect.stringMatching(/cities without a region.*: 1, such as "gr,00"/),
    ]);
  });

  test("cities.strict makes that a failure", async () => {
    const { code, stderr, files } = await run({}, defines({ "cities.strict": true }));
    expect(stderr).toContain("the city Atlantis has no region gr,00");
    expect({ code, files }).toEqual({ code: 1, files: undefined });
  });

  test("several regions for one key fail the job, even if no city has that key", async () => {
    const { code, stderr } = await run({ regions: `${REGIONS}DE,16,"Spree"\n` });
    expect(stderr).toContain("de,16 has several regions, Berlin and Spree");
    expect(code).toBe(1);
  });

  test("the cities may lack their header", async () => {
    const { files } = await run({ cities: CITIES.replace(/.*\n/, "") });
    expect(linesOf(files)).toEqual(JOINED);
  });

  test("Latin-1 that was not declared is refused at its first line", async () => {
    const { code, stderr } = await run({ cities: Buffer.from(CITIES, "latin1") });
    expect(stderr).toMatch(/cities.csv:2: .*--encoding/);
    expect(code).toBe(1);
  });

  test("inputs given the wrong way round are refused", async () => {
    const { stderr } = await run({ cities: REGIONS, regions: CITIES });
    expect(stderr).toMatch(/cities.csv:1: 3 fields where the job expects 7.*order of the job's arguments/);
  });
});

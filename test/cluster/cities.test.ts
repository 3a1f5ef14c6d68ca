import { createHash } from "node:crypto";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defines, runJob } from "../support/command.ts";
import { DATA, hasData, linesOf, ROOT, scratch } from "../support/files.ts";
import { fetched, ON_YARN, succeed, summaryOf, uploaded } from "./support.ts";

const SAMPLE = "c48b660a005ac8f325fb093f13903f8ea6eb7eceffccadebd54f8c4ff9f87a22";
const UNIX = "712069aa0002299e56da09d7f6cb28eda3181d9f0c26668a99e3e94fcc8bc621";
const CITY_FILES = [
  ["cities-20k.latin1.txt", "latin1", SAMPLE],
  ["cities-20k.utf8.csv", "utf-8", SAMPLE],
  ["cities-unix.txt", "latin1", UNIX],
];

function digestOf(lines) {
  const sorted = lines.map((line) => Buffer.from(`${line}\n`)).sort(Buffer.compare);
  return createHash("sha256").update(Buffer.concat(sorted)).digest("hex");
}

describe.skipIf(!hasData).each(["reduce-side-join", "scalable-join"])("%s", (example) => {
  test.for(CITY_FILES)(
    "on %s has the digest, and the embedded engine's files and counters",
    async ([cities, encoding, digest]) => {
      const folder = scratch();
      const job = join(ROOT, "examples/cities", `${example}.ts`);
      const names = [cities, "region_codes.csv"];
      const local = names.map((name) => join(DATA, "maxmind", name));
      const splits = defines({ "mapreduce.input.fileinputformat.split.maxsize": "200K" });
      const options = ["--encoding", encoding, "--reducers", "2", ...splits];
      const home = (await uploaded(folder, ...local)).replace("//", "//localhost:9000");
      const paths = [...names, "out"].map((name) => `${home}/${name}`);

      const { stderr } = await succeed(folder, ["run", job, ...paths, ...options, ...ON_YARN, "--map-size", "700K"]);
      const files = await fetched(folder, `${home}/out`);
      const embedded = await runJob(folder, job, local, options);
      expect(digestOf(linesOf(files))).toBe(digest);
      expect(files).toEqual(embedded.files);
      expect(summaryOf(stderr)).toBe(embedded.stderr);
      expect(stderr).toMatch(/on YARN: http:\/\/localhost:8088\/cluster\/app\/application_/);
      expect(stderr).toMatch(/map \d+% reduce \d+%/);
    },
  );
});

// The command's peak resident memory, on inputs larger than its limit.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { execute, MEASURED, peakMegabytes } from "../support/command.ts";
import { scratch } from "../support/files.ts";
import { lines } from "./support.ts";

const LIMIT_MB = 80;
const PAD = "x".repeat(200);
const INPUTS = {
  distinct: () => `k,v\n${lines(400_000, (at) => `${at},${PAD}`)}`,
  "distinct.gz": () => gzipSync(INPUTS.distinct(), { level: 1 }),
  heavy: () => `k,v\n${`1,${PAD}\n`.repeat(400_000)}`,
  short: () => `k\n${lines(1_000_000, (at) => at.toString(36))}`,
  long: () => `k\n${lines(100, (at) => String(at).padEnd(440_000, "x"))}`,
  one: () => "k\n1\n",
};

test.runIf(process.platform === "linux").for([
  ["distinct distinct --order left", 400_000],
  ["distinct.gz one --left --encoding latin1", 400_000],
  ["one heavy --strategy sort", 400_000],
  ["long long --order left", 100],
  ["heavy heavy --semi", 400_000],
  ["short short --validate 1:1 --strategy broadcast", 1_000_000],
])("a join of %s into a pipe stays within --memory", async ([call, rows]) => {
  const args = call.split(" ");
  const inputs = Object.fromEntries([...new Set(args.slice(0, 2))].map((name) => [name, INPUTS[name]()]));
  const join = [...MEASURED, "join", ...args, "--on", "k", "--memory", `${LIMIT_MB}M`];
  const folder = scratch(inputs);
  const { stdout, stderr } = await execute(folder, ["sh", "-c", '"$@" | wc -l', "sh", ...join]);
  expect(Number(stdout), stderr).toBe(rows + 1);
  expect(peakMegabytes(stderr)).toBeLessThan(LIMIT_MB);
});

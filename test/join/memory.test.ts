// The command's peak resident memory, on inputs larger than its limit.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { CLI, execute } from "../support/command.ts";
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
/** Unlike getrusage, Linux's own figure leaves out what the process had before it became Node. */
const REPORT_PEAK = `process.on("exit", () => console.error(require("fs").readFileSync("/proc/self/status", "utf8")));`;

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
  const join = [process.execPath, "-r", "./peak.cjs", CLI, "join", ...args, "--on", "k", "--memory", `${LIMIT_MB}M`];
  const folder = scratch({ ...inputs, "peak.cjs": REPORT_PEAK });
  const { stdout, stderr } = await execute(folder, ["sh", "-c", '"$@" | wc -l', "sh", ...join]);
  expect(Number(stdout), stderr).toBe(rows + 1);
  expect(/VmHWM:\s*(\d+)/.exec(stderr)[1] / 1024).toBeLessThan(LIMIT_MB);
});

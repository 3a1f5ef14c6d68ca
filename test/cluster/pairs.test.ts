import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { mrjoin } from "../support/command.ts";
import { DATA, hasData, scratch } from "../support/files.ts";
import { ON_YARN, succeed, summaryOf } from "./support.ts";

const PAIRS = hasData ? JSON.parse(readFileSync(join(DATA, "expected.json"), "utf8")) : [{ name: "the real pairs" }];
const KINDS = ["inner", "left", "right", "full", "semi", "anti"];
const STRATEGIES = ["broadcast", "hash", "sort"];

// A job takes seconds, so by default each pair gets one kind and strategy, and between them they get all.
const CASES = PAIRS.flatMap((pair, at) => {
  const kinds = process.env.MRJOIN_TEST_ALL_KINDS ? KINDS : [KINDS[at % KINDS.length]];
  return kinds.map((kind, step) => [pair.name, kind, STRATEGIES[(at + step) % STRATEGIES.length], pair]);
});

describe.skipIf(!hasData)("real pairs give the same rows and account on both runners", () => {
  test.for(CASES)("%s, %s, %s", async ([, kind, strategy, { left, right, leftOn, rightOn, flags, rows }]) => {
    const call = [
      ...["join", join(DATA, left), join(DATA, right), `--${kind}`, "--strategy", strategy, "--memory", "1G"],
      ...["--left-on", leftOn.join(), "--right-on", rightOn.join(), "--encoding", flags.encoding],
      ...[`--left-${flags.leftHeader ? "" : "no-"}header`, `--right-${flags.rightHeader ? "" : "no-"}header`],
      ...(flags.ignoreCase ? ["-i"] : []),
    ];
    const folder = scratch();
    const embedded = await mrjoin(folder, call);
    const { stdout, stderr } = await succeed(folder, [
      ...call,
      ...ON_YARN,
      "--map-size",
      "1M",
      "--stats",
      "stats.json",
    ]);
    expect(JSON.parse(readFileSync(join(folder, "stats.json"), "utf8")).outputRows).toBe(rows[kind]);
    expect(stdout === embedded.stdout).toBe(true);
    expect(summaryOf(stderr)).toBe(embedded.stderr);
  });
});

import { withCommas } from "../../src/errors/wording.ts";
import { MRJOIN } from "../measure.ts";
import type { Options } from "../options.ts";
import { race } from "../race.ts";
import { figures, printHeader, printRow } from "../table.ts";
import { inputPath } from "../workloads/inputs.ts";
import { BIG_ROWS } from "../workloads/tables.ts";

const FACTORS = [1, 10];

/** The `capped` join, and the same on ten times the rows. The output is dropped, to leave memory for the page cache. */
export function benchGrowth(options: Options): void {
  printHeader("The capped join as its inputs grow", [
    "rows each side",
    "mrjoin join",
    "wall time a row",
    "user CPU a row",
  ]);
  for (const scale of FACTORS.map((factor) => factor * options.scale)) {
    const inputs = ["left", "right"].map((side) =>
      inputPath(`big-${side}.csv`, { ...options, data: undefined, scale }),
    );
    const argv = [...MRJOIN, "join", ...inputs, "--on", "id3", "--memory", "256M", "-o", "/dev/null"];
    const { ours } = race({ ours: argv }, options.runs, () => "");
    const rows = Math.round(BIG_ROWS * scale);
    const perRow = (seconds: number): string => `${Math.round((1e9 * seconds) / (2 * rows))} ns`;
    printRow([withCommas(rows), figures(ours), perRow(ours.seconds), perRow(ours.userSeconds)]);
  }
}

import { printable } from "../errors/wording.ts";
import type { JoinOptions } from "../join/options.ts";
import { COMMAND_BYTES } from "../join/plan/budget.ts";
import { makePlan } from "../join/plan/plan.ts";
import { withPreparedJoin } from "../join/prepare-join.ts";
import { runJoin } from "../join/run-join.ts";
import { isOnYarn } from "../library/runners.ts";
import { describeAccount, describePlan } from "../report/join-summary.ts";
import { print } from "../report/print.ts";
import { withProgressLine } from "../report/progress-line.ts";
import { fitV8ToMemory, restingOptimiser } from "./tune-v8.ts";

export type CommandOptions = JoinOptions & { quiet?: boolean; explain?: boolean };

/** What `mrjoin join` does once its options are read. */
export async function join(left: string, right: string, { quiet, explain, ...options }: CommandOptions): Promise<void> {
  const call = {
    inputs: [left, right] as [string, string],
    options: { output: "-", ...options },
    baseBytes: COMMAND_BYTES,
    command: ["mrjoin", ...process.argv.slice(2)],
    isQuiet: quiet,
  };
  if (explain) {
    const plan = await withPreparedJoin(call, async ({ request, sides, budget }) => makePlan(request, sides, budget));
    process.stdout.write(`${printable(describePlan(plan))}\n`);
    return;
  }
  fitV8ToMemory(options);
  // A line of progress would be drawn into rows that go to the same terminal.
  const showsProgress = !quiet && (call.options.output !== "-" || !process.stdout.isTTY);
  // On YARN, a caller that takes progress gets no notes of it.
  const onProgress = isOnYarn(options) ? undefined : restingOptimiser(options);
  try {
    const account = await withProgressLine(showsProgress, { ...options, onProgress }, (control) =>
      runJoin({ ...call, options: { ...call.options, ...control } }),
    );
    if (!quiet) print(describeAccount(account));
  } catch (error) {
    // Whoever read the rows has seen enough. Any other output would be left incomplete, which is no success.
    const hasOthers =
      options.unmatchedLeft ??
      options.unmatchedRight ??
      options.badRows ??
      options.stats ??
      options.report ??
      options.failOnUnmatched;
    if ((error as NodeJS.ErrnoException).code !== "EPIPE" || hasOthers) throw error;
  }
}

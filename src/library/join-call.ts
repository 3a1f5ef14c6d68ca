import type { JoinInput, JoinOptions, Pair } from "../join/options.ts";
import type { JoinCall } from "../join/prepare-join.ts";
import { printNote } from "../report/print.ts";
import { chooseRunner } from "./runners.ts";

/** Adds what the join layer cannot choose itself: the runner, and how warnings and the report are shown. */
export async function joinCall(inputs: Pair<JoinInput>, options: JoinOptions): Promise<JoinCall> {
  return {
    inputs,
    options,
    runner: await chooseRunner(options),
    warn: options.onNote ?? printNote,
    renderReport: async (result) => (await import("../report/html/join-page.ts")).joinPage(result),
  };
}

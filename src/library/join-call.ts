import type { LibrarySpelling } from "../errors/spelling.ts";
import type { JoinInput, JoinOptions, Pair } from "../join/options.ts";
import type { JoinCall } from "../join/prepare-join.ts";
import { printNote } from "../report/print.ts";
import { chooseRunner } from "./runners.ts";

/** Adds what the join layer cannot choose itself: the runner, and how warnings and the report are shown. */
export async function joinCall(
  inputs: Pair<JoinInput>,
  options: JoinOptions,
  spelling?: LibrarySpelling,
): Promise<JoinCall> {
  const warn = options.onNote ?? printNote;
  return {
    inputs,
    options,
    runner: await chooseRunner(options),
    spelling,
    warn: (message) => warn(spelling?.text(message) ?? message),
    renderReport: async (result) => (await import("../report/html/join-page.ts")).joinPage(result),
  };
}

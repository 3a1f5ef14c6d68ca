// The error for a join that names no key columns.

import { MrjoinError, UsageError } from "../../errors/errors.ts";
import { shellWord } from "../../errors/wording.ts";
import type { JoinOptions } from "../options.ts";
import { NAME_THE_KEYS } from "../plan/request.ts";
import { wordsOf } from "./messages.ts";
import { proposeKeys } from "./propose-keys.ts";

/** `command` is the command line, or undefined for a call of the library. */
export async function missingKeysError(
  read: () => Promise<Parameters<typeof proposeKeys>>,
  command?: string[],
): Promise<UsageError> {
  let proposal: JoinOptions | undefined;
  try {
    proposal = await proposeKeys(...(await read()));
  } catch (error) {
    // Report the missing keys first. Any error in the inputs will appear once the keys are given.
    if (!(error instanceof MrjoinError)) throw error;
  }
  if (!proposal) return new UsageError(NAME_THE_KEYS);
  // Arguments after `--` are not options, so the proposed options go before it.
  const end = command?.includes("--") ? command.indexOf("--") : Number.POSITIVE_INFINITY;
  const call =
    command
      ?.toSpliced(end, 0, ...wordsOf(proposal))
      .map(shellWord)
      .join(" ") ?? JSON.stringify(proposal);
  return new UsageError(`${NAME_THE_KEYS}; based on column names and values, try\n  ${call}`);
}

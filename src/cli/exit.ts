// How the command ends: its message, its exit status, and signals.
import { JobError, MrjoinError, UsageError } from "../errors/errors.ts";
import { print, printNote } from "../report/job-summary.ts";

export const FAILURE_EXIT = 1;
export const USAGE_EXIT = 2;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const OWN_FOLDER = new URL(".", import.meta.url).href;

/** The lines of a stack trace that lie in the user's files. */
function userFrames(error: unknown): string[] {
  const lines = error instanceof Error ? (error.stack ?? "").split("\n") : [];
  const isOurs = (line: string): boolean => line.includes(OWN_FOLDER) || /[( ](node:|data:|<anonymous>\))/.test(line);
  return lines.filter((line) => line.startsWith("    at ") && !isOurs(line));
}

function report(error: unknown): void {
  // Any other error is a bug in mrjoin, and its stack is what a report of it needs.
  printNote(error instanceof MrjoinError ? error.message : ((error as Error)?.stack ?? String(error)));
  if (error instanceof JobError) for (const frame of userFrames(error.cause)) print(frame);
  process.exitCode = error instanceof UsageError ? USAGE_EXIT : FAILURE_EXIT;
}

/** Runs the command. A signal aborts it, so that it cleans up, and then ends the process as that signal would. */
export async function exitAfter(command: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;
  for (const name of SIGNALS) {
    // Only once: a second signal ends the process without waiting.
    process.once(name, () => {
      received = name;
      controller.abort();
    });
  }
  try {
    await command(controller.signal);
  } catch (error) {
    if (!received) report(error);
  }
  if (received) process.kill(process.pid, received);
}

// How the command ends: its message, its exit status, and signals.
import { fstatSync } from "node:fs";
import { isOwnFrame } from "../engine/package-files.ts";
import { JobError, MrjoinError, systemError, UsageError } from "../errors/errors.ts";
import { print, printNote } from "../report/print.ts";

const FAILURE_EXIT = 1;
export const USAGE_EXIT = 2;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The lines of a stack trace that lie in the user's files. */
function userFrames(error: unknown): string[] {
  const lines = error instanceof Error ? (error.stack ?? "").split("\n") : [];
  const isOurs = (line: string): boolean => isOwnFrame(line) || /[( ](node:|data:|<anonymous>\))/.test(line);
  return lines.filter((line) => line.startsWith("    at ") && !isOurs(line));
}

function report(thrown: unknown): void {
  // EMFILE can come from anywhere, even from loading a module.
  const error = (thrown as NodeJS.ErrnoException)?.code === "EMFILE" ? systemError("continue", thrown) : thrown;
  // Any other error is a bug in mrjoin, and its stack is what a report of it needs.
  printNote(error instanceof MrjoinError ? error.message : ((error as Error)?.stack ?? String(error)));
  if (error instanceof JobError) for (const frame of userFrames(error.cause)) print(frame);
  process.exitCode = error instanceof UsageError ? USAGE_EXIT : FAILURE_EXIT;
}

const controller = new AbortController();
let received: NodeJS.Signals | undefined;

function abort(name: NodeJS.Signals): void {
  received = name;
  controller.abort();
}

/** Each handler runs once, so a second signal ends the process without waiting for cleanup. */
function catchSignals(): void {
  for (const name of SIGNALS) process.once(name, abort);
}

/** Runs `step` without signal handlers, which could not run if the user's code looped forever on this thread. */
export async function withoutCleanup<T>(step: () => Promise<T>): Promise<T> {
  controller.signal.throwIfAborted();
  for (const name of SIGNALS) process.off(name, abort);
  return step().finally(catchSignals);
}

/** Without a listener, an error on stdout or stderr would end the process with a stack trace and skip cleanup. */
function handleStreamErrors(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // The reader closed the pipe early, as `head` does. That is not a failure.
    if (error.code === "EPIPE") return;
    process.once("exit", () => process.exitCode || report(systemError("write standard output", error)));
  });
}

/** After `>x 2>x`, each descriptor has its own position, and messages would overwrite rows. So both streams use one. */
function shareOutputFile(): void {
  const [output, messages] = [process.stdout, process.stderr].map(({ fd }) => fstatSync(fd, { bigint: true }));
  if (output.isFile() && output.dev === messages.dev && output.ino === messages.ino)
    Object.assign(process.stderr, { fd: process.stdout.fd });
}

/** Runs the command. A signal aborts it, so that it cleans up, and then ends the process as that signal would. */
export async function exitAfter(command: (signal: AbortSignal) => Promise<void>): Promise<void> {
  catchSignals();
  handleStreamErrors();
  shareOutputFile();
  // If the event loop empties while the command is still pending, Node would exit with status 0.
  const stall = (): void => report(new JobError("the job waits for a promise that nothing will settle"));
  process.once("beforeExit", stall);
  try {
    await command(controller.signal);
  } catch (error) {
    if (!received) report(error);
  }
  process.off("beforeExit", stall);
  // Windows reports a closed console as SIGHUP, but cannot send one.
  if (received) process.kill(process.pid, process.platform === "win32" ? "SIGTERM" : received);
}

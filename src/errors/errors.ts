/** The base of every error that mrjoin raises on purpose. Its message names the cause and the remedy. */
export class MrjoinError extends Error {
  override name = "MrjoinError";
}

/** The call is wrong: an unknown option, column or setting. The command exits with 2. */
export class UsageError extends MrjoinError {
  override name = "UsageError";
}

/** An input is malformed. `line` counts physical lines from 1. */
export class DataError extends MrjoinError {
  override name = "DataError";
  readonly file: string;
  readonly line: number | undefined;

  constructor(file: string, line: number | undefined, problem: string) {
    super(`${file}${line === undefined ? "" : `:${line}`}: ${problem}`);
    this.file = file;
    this.line = line;
  }
}

/** A problem outside the call and the data, such as a missing file, a full disk or a crashed thread. */
export class EnvironmentError extends MrjoinError {
  override name = "EnvironmentError";
}

/** A job's own code failed or broke a rule of MapReduce. `cause` is what it threw. */
export class JobError extends MrjoinError {
  override name = "JobError";
}

const REMEDIES: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "part of the path is a file, not a folder",
  EISDIR: "it is a folder",
  ENOTEMPTY: "another run wrote it meanwhile",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full; free some space or choose another place",
  EDQUOT: "the disk quota is used up; free some space or choose another place",
  EFBIG: "it would be larger than the file system or ulimit -f allows",
  EAGAIN: "the system allows no more threads or memory; check ulimit -u and ulimit -v",
  EPIPE: "the reader closed the pipe",
  EMFILE: "too many open files; raise the limit (ulimit -n) or lower --threads",
};

/** Describes a system error for the user. Node may have wrapped its code in a message of its own. */
export function describeCause(cause: Error): string {
  const { code, message } = cause as NodeJS.ErrnoException;
  return REMEDIES[code === "ERR_WORKER_INIT_FAILED" ? message.replace(/.* /, "") : (code ?? "")] ?? message;
}

/** Wraps a failed system call in an `EnvironmentError`. `action` completes "cannot ...". */
export function systemError(action: string, cause: unknown): Error {
  if (cause instanceof MrjoinError) return cause;
  const { code } = cause as NodeJS.ErrnoException;
  const error = new EnvironmentError(`cannot ${action}: ${describeCause(cause as Error)}`, { cause });
  return Object.assign(error, { code });
}

/** Runs `call`, and converts what it throws with `systemError`. */
export function attempt<T>(action: string, call: () => T): T {
  try {
    return call();
  } catch (cause) {
    throw systemError(action, cause);
  }
}

/** Like `attempt`, for a promise: `await call().catch(cannot("write out"))`. */
export function cannot(action: string): (cause: unknown) => never {
  return (cause) => {
    throw systemError(action, cause);
  };
}

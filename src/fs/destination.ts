// Where a join's outputs go, and how each kind of place is committed.
import { closeSync, fstatSync, openSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import type { SharedOutput } from "../engine/runner.ts";
import { attempt, systemError, UsageError } from "../errors/errors.ts";
import type { JoinOutput } from "../join/options.ts";
import { MAIN_OUTPUT } from "../mapreduce/api/paths.ts";
import { isHdfs } from "./hdfs/hdfs-url.ts";
import { writePipe } from "./local/named-pipe.ts";
import { writeFully } from "./local/temp-file.ts";
import { OutputFile } from "./output-file.ts";
import { isInside, OutputFolder, partName, realPath } from "./output-folder.ts";

const STDOUT = 1;
/** Windows numbers files with more bits than a JavaScript number holds, so two may seem to share an `ino`. */
const IDENTITY = ["dev", "ino", ...(process.platform === "win32" ? (["birthtimeMs"] as const) : [])] as const;

export interface Destination {
  readonly output: SharedOutput;
  commit(): void | Promise<void>;
  /** Undoes what it can. Does nothing after a commit. */
  discard(): void | Promise<void>;
}

export function isFolderPath(place: JoinOutput): boolean {
  return typeof place === "string" && (place.endsWith("/") || (process.platform === "win32" && place.endsWith("\\")));
}

/** Writes all that an output is to hold. */
export async function writeWhole(output: SharedOutput, text: string): Promise<void> {
  if ("fd" in output) writeFully(output.name, output.fd, Buffer.from(text), null);
  else await output.write(Buffer.from(text));
}

function statOf(path: string): Stats | undefined {
  return attempt(`write ${path}`, () => statSync(path, { throwIfNoEntry: false }));
}

function ignore(): void {}

/** As with `pipeline`, the stream is ended after success and destroyed after failure, unless it is the process's own. */
function streamDestination(name: string, stream: Writable, borrows: boolean): Destination {
  const isShared = stream === process.stdout || stream === process.stderr;
  let isEnded = isShared;
  const call = (start: (done: (error?: Error | null) => void) => void): Promise<void> =>
    new Promise((resolve, reject) => {
      const done = (error?: Error | null): void => {
        stream.off("close", closed);
        if (error) reject(systemError(`write ${name}`, stream.errored ?? error));
        else resolve();
      };
      const closed = (): void => done(new Error("it was closed"));
      stream.once("close", closed);
      start(done);
    });
  // Errors come through the callbacks. They would also end the process, even with the listener that a thread's pipe adds.
  stream.off("error", ignore).on("error", ignore);
  return {
    output: { name, borrows, write: (bytes) => call((done) => stream.write(bytes, done)) },
    async commit() {
      if (!isEnded) await call((done) => stream.end(done));
      isEnded = true;
    },
    discard: () => void (isEnded || stream.destroy(new Error("the join failed before its output was complete"))),
  };
}

function pipeDestination(path: string): Destination {
  const { stream, release } = writePipe(path);
  const destination = streamDestination(path, stream, true);
  return {
    ...destination,
    discard() {
      release();
      destination.discard();
    },
  };
}

function folderDestination(path: string, overwrite: boolean): Destination {
  const folder = new OutputFolder(path, overwrite);
  let part: OutputFile;
  try {
    part = new OutputFile(join(folder.staging, partName(MAIN_OUTPUT, false, 0)));
  } catch (error) {
    folder.discard();
    throw error;
  }
  return {
    output: { name: path, fd: part.fd, seekable: true },
    commit: () => [part, folder].forEach((output) => void output.commit()),
    discard: () => [part, folder].forEach((output) => void output.discard()),
  };
}

export function openDestination(place: JoinOutput, overwrite: boolean): Destination {
  if (typeof place !== "string") return streamDestination("the output stream", place, false);
  if (place === "-" || place === "/dev/stdout") {
    const name = "standard output";
    if (fstatSync(STDOUT).isFile()) return { output: { name, fd: STDOUT, seekable: false }, commit() {}, discard() {} };
    // Whoever has replaced `write`, as tests do, may keep what it is given.
    return streamDestination(name, process.stdout, !Object.hasOwn(process.stdout, "write"));
  }
  if (isFolderPath(place)) return folderDestination(place, overwrite);
  const existing = statOf(place);
  if (existing?.isDirectory())
    throw new UsageError(`${place} is a folder; name a file, or end the name with / for part files`);
  if (existing?.isFIFO()) return pipeDestination(place);
  // A name such as /dev/stderr stands for a file that is already open, so it is added to, never replaced.
  if (existing && (!existing.isFile() || /^\/(dev\/(std|fd\/)|proc\/)/.test(place))) {
    const fd = attempt(`write ${place}`, () => openSync(place, "a"));
    return { output: { name: place, fd, seekable: false }, commit() {}, discard: () => closeSync(fd) };
  }
  const file = new OutputFile(place);
  return {
    output: { name: place, fd: file.fd, seekable: true },
    commit: () => file.commit(),
    discard: () => file.discard(),
  };
}

/** Refuses outputs that would replace an input, or one another. Links and other spellings count as the same file. */
export function assertDistinct(outputs: JoinOutput[], inputs: { name: string; stats?: Stats }[]): void {
  const seen = new Set<unknown>();
  for (const place of outputs) {
    const stats = place === "-" ? fstatSync(STDOUT) : typeof place === "string" ? statOf(place) : undefined;
    const identity = typeof place === "string" && place !== "-" ? realPath(place) : place;
    const name = place === "-" ? "standard output" : typeof place === "string" ? place : "a stream";
    if (seen.has(identity) && !(stats?.isCharacterDevice() && place !== "-"))
      throw new UsageError(`two outputs go to ${name}; give each its own place`);
    seen.add(identity);
    const clash = inputs.find((input) =>
      isFolderPath(place) || isHdfs(name)
        ? isInside(name, input.name)
        : stats?.isFile() && IDENTITY.every((field) => stats[field] === input.stats?.[field]),
    );
    if (clash) throw new UsageError(`the output ${name} would replace the input ${clash.name}; write to another place`);
  }
}

// Outputs that all tasks of a run share: files, folders, pipes, devices and streams.
import { closeSync, fstatSync, openSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { untilAborted } from "../errors/abort.ts";
import { attempt, systemError, UsageError } from "../errors/errors.ts";
import type { ClusterOptions, Path } from "./file-system.ts";
import { resolvePath } from "./file-systems.ts";
import { writeFully } from "./local/descriptor.ts";
import { descriptorNamed } from "./local/links.ts";
import { isPipe, writePipe } from "./local/named-pipe.ts";
import { type CommitOptions, MAIN_OUTPUT, OutputFile, OutputFolder, partName } from "./output-committer.ts";

export const STDOUT = 1;
export const STDERR = 2;

/** A file, a folder if it ends in a slash, `-` for standard output, or a stream. */
export type OutputPlace = string | Writable;

export interface StreamOutput {
  /** The next write waits for the promise. */
  write(bytes: Uint8Array): Promise<void>;
  /** Whether the bytes may be changed once the promise has resolved. Otherwise the stream may keep them. */
  isDoneAfterWrite?: boolean;
  /** Whether its reader may leave without a word. The run then lets the process end while it waits for a write. */
  mayBeAbandoned?: boolean;
}

/** An output folder on a cluster, into which containers' part files can be moved without copying. */
export interface PartFolder {
  /** Every part file starts with it, so tasks must not write it. */
  header: string;
  /** These two are as in `OutputFolder`. */
  prepareParts(folder: Path): Promise<void>;
  adopt(folder: Path): Promise<void>;
}

/** An output that all tasks write to, in task order. */
export type SharedOutput = { name: string; parts?: PartFolder } & ({ fd: number; seekable: boolean } | StreamOutput);

/** An open output. Disposing of it before `commit` discards what was written, where that is possible. */
export interface Destination extends AsyncDisposable {
  readonly output: SharedOutput;
  commit(): Promise<void>;
}

type FolderOptions = CommitOptions & { partExtension?: string };

export function isFolderPath(place: OutputPlace): boolean {
  return typeof place === "string" && (place.endsWith("/") || (process.platform === "win32" && place.endsWith("\\")));
}

/** The number of the open file that an output's name refers to, if any. Such a file is added to, never replaced. */
export function descriptorOf({ fs, path }: Path): number | undefined {
  if (!fs.isLocal) return undefined;
  return path === "-" || path === "/dev/stdout" ? STDOUT : descriptorNamed(path);
}

/** Appends to an output that no task is writing to. */
export async function appendTo(output: SharedOutput, bytes: Uint8Array): Promise<void> {
  if ("fd" in output) writeFully(output.name, output.fd, bytes, null);
  else await output.write(bytes);
}

/** Like `appendTo`, after tasks have written. They write to a seekable file by position, which leaves its own at 0. */
export async function appendAfterTasks(output: SharedOutput, bytes: Uint8Array): Promise<void> {
  if ("fd" in output && output.seekable) writeFully(output.name, output.fd, bytes, fstatSync(output.fd).size);
  else await appendTo(output, bytes);
}

/** A stream may never close, so an abort ends the wait for it. A file's commit is never left half done. */
export function commitUnlessStuck(destination: Destination, signal?: AbortSignal): Promise<void> {
  return untilAborted(destination.commit(), "fd" in destination.output ? undefined : signal);
}

function ignore(): void {}

/** As with `pipeline`, the stream is ended after success and destroyed after failure, unless it is the process's own. */
function streamDestination(name: string, stream: Writable, isDoneAfterWrite: boolean): Destination {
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
  // Errors are reported through the callbacks. Without this listener, the "error" event would also end the process.
  stream.off("error", ignore).on("error", ignore);
  return {
    output: { name, isDoneAfterWrite, write: (bytes) => call((done) => stream.write(bytes, done)) },
    async commit() {
      if (!isEnded) await call((done) => stream.end(done));
      isEnded = true;
    },
    [Symbol.asyncDispose]: async () =>
      void (isEnded || stream.destroy(new Error("the join failed before its output was complete"))),
  };
}

function pipeDestination(path: string): Destination {
  const { stream, release } = writePipe(path);
  const destination = streamDestination(path, stream, true);
  return {
    ...destination,
    [Symbol.asyncDispose]() {
      release();
      return destination[Symbol.asyncDispose]();
    },
  };
}

/** A device, or a file that is already open. Writes to it cannot be undone. */
function openFileDestination(name: string, fd: number): Destination {
  const close = async (): Promise<void> => void (fd <= STDERR || closeSync(fd));
  return { output: { name, fd, seekable: false }, async commit() {}, [Symbol.asyncDispose]: close };
}

function standardDestination(name: string, fd: number, stream: () => Writable & { fd?: number }): Destination {
  // The command may have given both streams one descriptor.
  if (fstatSync(fd).isFile()) return openFileDestination(name, stream().fd ?? fd);
  // If `write` has been replaced, as tests do, the replacement may keep the bytes that it is given.
  return streamDestination(name, stream(), !Object.hasOwn(stream(), "write"));
}

/** A folder with one part file. On a cluster, containers add their own, which never pass through this machine. */
async function folderDestination(target: Path, options: FolderOptions, header?: string): Promise<Destination> {
  await using opening = new AsyncDisposableStack();
  const name = String(target);
  const folder = opening.use(await OutputFolder.open(target, options));
  const part = join(folder.staging, partName(MAIN_OUTPUT, false, 0) + (options.partExtension ?? ""));
  const openPart = opening.use(new DisposableStack());
  const fd = openPart.adopt(
    attempt(`write ${name}`, () => openSync(part, "wx")),
    closeSync,
  );
  function adopt(parts: Path): Promise<void> {
    // Keep the local part only if a client stage added rows. The other parts are then map outputs, so names differ.
    if (statSync(part).size === Buffer.byteLength(header ?? "")) rmSync(part);
    return folder.adopt(parts);
  }
  const prepareParts = (place: Path): Promise<void> => folder.prepareParts(place);
  const parts = target.fs.isLocal || header === undefined ? undefined : { header, adopt, prepareParts };
  if (parts) writeFully(name, fd, Buffer.from(parts.header), null);
  const opened = opening.move();
  return {
    output: { name, fd, seekable: !parts, parts },
    commit() {
      attempt(`write ${name}`, () => openPart.dispose());
      return folder.commit();
    },
    [Symbol.asyncDispose]: () => opened.disposeAsync(),
  };
}

/** `header` is what each part file starts with, if the place is a folder. Without it, a folder has only one. */
export async function openDestination(
  place: OutputPlace,
  options: FolderOptions & ClusterOptions,
  header?: string,
): Promise<Destination> {
  if (typeof place !== "string") return streamDestination("the output stream", place, false);
  const target = await resolvePath(place, options);
  const descriptor = descriptorOf(target);
  if (descriptor === STDOUT) return standardDestination("standard output", STDOUT, () => process.stdout);
  if (descriptor === STDERR) return standardDestination("standard error", STDERR, () => process.stderr);
  if (isFolderPath(place)) return folderDestination(target, options, header);
  const existing = await target.stat();
  if (existing?.type === "folder") {
    throw new UsageError(`${place} is a folder; name a file, or end the name with / for part files`);
  }
  if (existing && isPipe(existing)) return pipeDestination(target.path);
  if (existing && (existing.type === "special" || descriptor !== undefined)) {
    const fd = attempt(`write ${place}`, () => openSync(target.path, "a"));
    return openFileDestination(place, fd);
  }
  const file = await OutputFile.open(target, options);
  return {
    output: { name: place, fd: file.fd, seekable: true },
    commit: () => file.commit(),
    [Symbol.asyncDispose]: () => file[Symbol.asyncDispose](),
  };
}

// The `mrjoin fs` commands. Copies are atomic, and replace an existing file only with `force`.
import { tmpdir } from "node:os";
import { addAbortSignal, type Readable } from "node:stream";
import { untilAborted } from "../errors/abort.ts";
import { cannot, UsageError } from "../errors/errors.ts";
import { createAtomically } from "./copy.ts";
import { appendTo, descriptorOf, openDestination } from "./destination.ts";
import { chunksOf, type FileRef, refTo } from "./file-ref.ts";
import type { FileStatus, Path } from "./file-system.ts";
import { needsStream } from "./find-inputs.ts";
import { listDataFiles, matchGlob } from "./glob.ts";
import { readSpecialFile } from "./local/named-pipe.ts";
import { TempFile } from "./local/temp-file.ts";

export interface CopyOptions {
  force?: boolean;
  /** The target is a folder, even if none is there yet. */
  intoFolder?: boolean;
  signal: AbortSignal;
}

/** Lists the files that match, and the entries of the folders that match. */
export async function list(pattern: Path): Promise<FileStatus[]> {
  const entries: FileStatus[][] = [];
  for (const match of await matchGlob(pattern)) {
    entries.push(match.type === "folder" ? await pattern.fs.list(match.path) : [match]);
  }
  return entries.flat();
}

/** Copies files and folders from one file system to another, or standard input for `-`. */
export async function copy(patterns: (Path | "-")[], target: Path, options: CopyOptions): Promise<void> {
  const sources: ([Path, FileStatus] | "-")[] = [];
  for (const pattern of patterns) {
    if (pattern === "-") sources.push(pattern);
    else for (const match of await matchGlob(pattern)) sources.push([pattern.at(match.path), match]);
  }
  const intoFolder = options.intoFolder || (await target.stat())?.type === "folder";
  if (!intoFolder && sources.length > 1) {
    throw new UsageError(`several files can only be copied to a folder; write ${target}/ to create it`);
  }
  if (intoFolder && sources.includes("-"))
    throw new UsageError("standard input can only be copied to a file, not to a folder");
  const targetOf = (source: Path): Path => (intoFolder ? target.child(source.baseName) : target);
  const places = sources.flatMap((source) => (source === "-" ? [] : [source[0]]));
  for (const [name, [first, ...rest]] of Map.groupBy(places, (place) => String(targetOf(place)))) {
    const other = rest.find((place) => String(place) !== String(first));
    if (other)
      throw new UsageError(`${first} and ${other} would both be copied to ${name}; copy them to different folders`);
  }
  for (const source of sources) {
    if (source === "-") await copyFile(() => process.stdin, target, options);
    else await copyTree(...source, targetOf(source[0]), options);
  }
}

/** `parents` are the real paths of the folders that `source` was reached through. */
async function copyTree(
  source: Path,
  status: FileStatus,
  target: Path,
  options: CopyOptions,
  parents: string[] = [],
): Promise<void> {
  if (needsStream(source, status)) return copyFile(() => readSpecialFile(status), target, options);
  if (status.type === "file") return copyFile(refTo(source, status), target, options);
  const { path } = source.real;
  if (parents.includes(path)) throw new UsageError(`${source} is a link to a folder that holds it; remove the link`);
  await target.fs.mkdir(target.real.path).catch(cannot(`create ${target}`));
  for (const entry of await source.fs.list(source.path)) {
    const child = source.at(entry.path);
    await copyTree(child, entry, target.child(child.baseName), options, [...parents, path]);
  }
}

async function copyFile(source: FileRef | (() => Readable), target: Path, options: CopyOptions): Promise<void> {
  const { force = false, signal } = options;
  const existing = await target.stat();
  if (existing?.type === "folder") throw new UsageError(`${target} is a folder, so a file cannot replace it`);
  // A device, a pipe or a file that is already open is written to, never replaced.
  const isWrittenTo = existing?.type === "special" || descriptorOf(target) !== undefined;
  if (existing && !isWrittenTo && !force) throw new UsageError(`${target} already exists; replace it with -f`);
  if (typeof source === "function") {
    // A failed upload is retried from the start, so save the stream to a file first.
    using saved = new TempFile(tmpdir());
    for await (const chunk of addAbortSignal(signal, source())) saved.append(chunk);
    return await copyFile({ name: "the input", size: saved.size, fd: saved.id, start: 0 }, target, options);
  }
  const content = (): AsyncIterable<Buffer> => chunksOf(source, { signal });
  if (isWrittenTo) {
    await using destination = await openDestination(target.path, { tempDir: tmpdir(), signal });
    for await (const bytes of content()) await untilAborted(appendTo(destination.output, bytes), signal);
    return await destination.commit();
  }
  await target.fs.mkdir(target.real.parent.path).catch(cannot(`create ${target}`));
  await createAtomically(target, content, force);
}

/** Yields the contents of the files. A folder contributes its data files. */
export async function* concatenate(patterns: Path[]): AsyncGenerator<Buffer> {
  for (const pattern of patterns)
    for (const file of await listDataFiles(pattern)) yield* chunksOf(refTo(pattern, file));
}

export async function remove(pattern: Path, { recursive = false }): Promise<void> {
  for (const { path, type } of await matchGlob(pattern)) {
    if (path === "/") throw new UsageError("the root of HDFS cannot be removed");
    if (type === "folder" && !recursive) {
      throw new UsageError(`${pattern.at(path)} is a folder; remove it and its contents with -r`);
    }
    await pattern.fs.remove(path);
  }
}

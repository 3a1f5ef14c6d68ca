// The `mrjoin fs` commands. Copies are atomic, and replace an existing file only with `force`.
import { tmpdir } from "node:os";
import { addAbortSignal, type Readable } from "node:stream";
import { cannot, UsageError } from "../errors/errors.ts";
import { createAtomically } from "./copy.ts";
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
  for (const source of sources) {
    if (source === "-") await copyFile(() => process.stdin, target, options);
    else await copyTree(...source, intoFolder ? target.child(source[0].baseName) : target, options);
  }
}

async function copyTree(source: Path, status: FileStatus, target: Path, options: CopyOptions): Promise<void> {
  if (needsStream(source, status)) return copyFile(() => readSpecialFile(status), target, options);
  if (status.type === "file") return copyFile(refTo(source, status), target, options);
  await target.fs.mkdir(target.path).catch(cannot(`create ${target}`));
  for (const entry of await source.fs.list(source.path)) {
    const child = source.at(entry.path);
    await copyTree(child, entry, target.child(child.baseName), options);
  }
}

async function copyFile(source: FileRef | (() => Readable), target: Path, options: CopyOptions): Promise<void> {
  const { fs, path } = target;
  const { force = false, signal } = options;
  const existing = await target.stat();
  if (existing && existing.type !== "special" && !force)
    throw new UsageError(`${target} already exists; replace it with -f`);
  if (typeof source === "function") {
    // A failed upload is retried from the start, so save the stream to a file first.
    using saved = new TempFile(tmpdir());
    for await (const chunk of addAbortSignal(signal, source())) saved.append(chunk);
    return await copyFile({ name: "the input", size: saved.size, fd: saved.id, start: 0 }, target, options);
  }
  const content = (): AsyncIterable<Buffer> => chunksOf(source, { signal });
  // A device or a pipe is written to, never replaced.
  if (existing?.type === "special") return fs.create(path, content).catch(cannot(`write ${target}`));
  await fs.mkdir(fs.paths.dirname(path)).catch(cannot(`create ${target}`));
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

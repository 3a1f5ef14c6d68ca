// What `mrjoin fs` does. Nothing is replaced unless asked, and a file appears whole or not at all.
import { createReadStream, createWriteStream, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, posix, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { attempt, UsageError } from "../errors/errors.ts";
import type { HdfsPath } from "./hdfs/hdfs-path.ts";
import { download, localPathIn, putFile, streamOf } from "./hdfs/transfer.ts";
import type { HdfsStatus, WebHdfs } from "./hdfs/webhdfs.ts";
import { makeTempFolder } from "./local/temp-file.ts";
import { siblingOf } from "./output-folder.ts";

interface CopyOptions {
  force?: boolean;
  signal?: AbortSignal;
}

function existsError(name: string): UsageError {
  return new UsageError(`${name} already exists; replace it with -f`);
}

function needsFolderError(name: string): UsageError {
  return new UsageError(`several files need a folder to go to; write ${name}/ to have it made`);
}

/** A folder's entries, or the files themselves. */
export async function list(pattern: HdfsPath): Promise<HdfsStatus[]> {
  const entries: HdfsStatus[] = [];
  for (const match of await pattern.matches()) entries.push(...(await pattern.hdfs.list(match.path)));
  return entries;
}

/** Copies local files and folders, or standard input for `-`. A target that ends in a slash is a folder. */
export async function put(sources: string[], target: HdfsPath, options: CopyOptions): Promise<void> {
  const intoFolder = /(^\.|\/)$/.test(target.text) || (await target.hdfs.status(target.path))?.type === "DIRECTORY";
  if (!intoFolder && sources.length > 1) throw needsFolderError(target.text);
  if (intoFolder && sources.includes("-"))
    throw new UsageError("standard input needs a file name to go to, not a folder");
  for (const source of sources) {
    await putTree(
      source,
      target,
      intoFolder ? posix.join(target.path, basename(resolve(source))) : target.path,
      options,
    );
  }
}

async function putTree(local: string, target: HdfsPath, path: string, options: CopyOptions): Promise<void> {
  const { hdfs } = target;
  const stats = local === "-" ? undefined : attempt(`read ${local}`, () => statSync(local));
  if (stats?.isDirectory()) {
    await hdfs.mkdir(path);
    for (const name of attempt(`read ${local}`, () => readdirSync(local)))
      await putTree(join(local, name), target, posix.join(path, name), options);
    return;
  }
  if (!options.force && (await hdfs.status(path))) throw existsError(target.nameOf(path));
  if (stats?.isFile()) return putFile(hdfs, local, path, options);
  // An upload may have to start again, which a pipe cannot.
  const folder = makeTempFolder(tmpdir());
  try {
    const copy = join(folder, "copy");
    await pipeline(stats ? createReadStream(local) : process.stdin, createWriteStream(copy), {
      signal: options.signal,
    });
    await putFile(hdfs, copy, path, options);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Copies files and folders to this machine. A target that ends in a slash is a folder. */
export async function get(patterns: HdfsPath[], target: string, options: CopyOptions): Promise<void> {
  const sources: [HdfsPath, HdfsStatus][] = [];
  for (const pattern of patterns) for (const match of await pattern.matches()) sources.push([pattern, match]);
  const intoFolder = /[\\/]$/.test(target) || statSync(target, { throwIfNoEntry: false })?.isDirectory();
  if (!intoFolder && sources.length > 1) throw needsFolderError(target);
  for (const [{ hdfs }, source] of sources)
    await getTree(hdfs, source, intoFolder ? localPathIn(target, source) : target, options);
}

async function getTree(hdfs: WebHdfs, source: HdfsStatus, local: string, options: CopyOptions): Promise<void> {
  const isFolder = source.type === "DIRECTORY";
  attempt(`create ${local}`, () => mkdirSync(isFolder ? local : dirname(local), { recursive: true }));
  if (isFolder) {
    for (const entry of await hdfs.list(source.path)) await getTree(hdfs, entry, localPathIn(local, entry), options);
    return;
  }
  const existing = statSync(local, { throwIfNoEntry: false });
  // A device or a pipe is written to, never replaced.
  if (existing && !existing.isFile()) return download(hdfs, source, local, options.signal);
  if (existing && !options.force) throw existsError(local);
  const draft = siblingOf(local);
  try {
    await download(hdfs, source, draft, options.signal);
    attempt(`write ${local}`, () => renameSync(draft, local));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The bytes of the files; of a folder, those of its data files. */
export async function* concatenate(patterns: HdfsPath[]): AsyncGenerator<Buffer> {
  for (const pattern of patterns) for (const file of await pattern.dataFiles()) yield* streamOf(file);
}

export async function remove(pattern: HdfsPath, { recursive = false }): Promise<void> {
  for (const { path, type } of await pattern.matches()) {
    if (path === "/") throw new UsageError("the root of HDFS cannot be removed");
    if (type === "DIRECTORY" && !recursive)
      throw new UsageError(`${pattern.nameOf(path)} is a folder; remove it and all in it with -r`);
    await pattern.hdfs.remove(path, { recursive });
  }
}

// Whole files and ranges, between HDFS and this machine.
import { createReadStream, createWriteStream, readdirSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { systemError } from "../../errors/errors.ts";
import { MB } from "../../errors/sizes.ts";
import { inParallel } from "../in-parallel.ts";
import type { TempFile } from "../local/temp-file.ts";
import { hiddenName } from "../output-folder.ts";
import { changedError } from "../source.ts";
import type { HdfsRef } from "./hdfs-ref.ts";
import { type HdfsStatus, WebHdfs } from "./webhdfs.ts";

/** A hidden name beside `path`. */
export function hdfsSiblingOf(path: string): string {
  return posix.join(posix.dirname(path), hiddenName(posix.basename(path)));
}

/** The place in a local folder for a file of HDFS, where a name may hold what Windows takes for a separator. */
export function localPathIn(folder: string, { path }: HdfsStatus): string {
  return join(folder, posix.basename(path).replaceAll(sep, "_"));
}

/** Uploads a file that appears whole or not at all. */
export async function putFile(
  hdfs: WebHdfs,
  local: string,
  path: string,
  { force = false, signal }: { force?: boolean; signal?: AbortSignal },
): Promise<void> {
  const draft = hdfsSiblingOf(path);
  try {
    await upload(hdfs, local, draft, signal);
    await hdfs.rename(draft, path, { overwrite: force });
  } catch (error) {
    // The first fault is the one to tell.
    await hdfs.remove(draft, { recursive: false }).catch(() => {});
    throw error;
  }
}

async function upload(hdfs: WebHdfs, local: string, path: string, signal?: AbortSignal): Promise<void> {
  try {
    await hdfs.write(path, () => createReadStream(local, { highWaterMark: MB, signal }));
  } catch (error) {
    throw systemError(`read ${local}`, error);
  }
}

export async function download(
  hdfs: WebHdfs,
  { path, length }: Pick<HdfsStatus, "path" | "length">,
  local: string,
  signal?: AbortSignal,
): Promise<void> {
  try {
    await pipeline(hdfs.read(path, 0, length), createWriteStream(local, { highWaterMark: MB }), { signal });
  } catch (error) {
    throw systemError(`write ${local}`, error);
  }
}

export async function uploadFolder(hdfs: WebHdfs, local: string, folder: string, signal?: AbortSignal): Promise<void> {
  await inParallel(readdirSync(local, { withFileTypes: true }), (entry) =>
    (entry.isDirectory() ? uploadFolder : upload)(
      hdfs,
      join(local, entry.name),
      posix.join(folder, entry.name),
      signal,
    ),
  );
}

/** For a folder that holds only files. */
export async function downloadFolder(
  hdfs: WebHdfs,
  folder: string,
  local: string,
  signal?: AbortSignal,
): Promise<void> {
  await inParallel(await hdfs.list(folder), (file) => download(hdfs, file, localPathIn(local, file), signal));
}

export async function* streamOf(ref: HdfsRef, start = 0, end = ref.size): AsyncGenerator<Buffer> {
  yield* WebHdfs.at(ref.hdfs).read(ref.hdfs.path, start, end);
  await assertUnchangedInHdfs(ref);
}

/** Tasks read their input twice and in turns, which suits a disk. So a range is fetched in one request, and `ref` told. */
export async function keepCopy(ref: HdfsRef, copies: TempFile, start: number, end: number): Promise<void> {
  const at = copies.size;
  for await (const chunk of streamOf(ref, start, end)) copies.append(chunk);
  ref.copy = { fd: copies.id, at, start, end };
}

export async function assertUnchangedInHdfs({ name, size, hdfs }: HdfsRef): Promise<void> {
  const now = await WebHdfs.at(hdfs).status(hdfs.path);
  if (now?.length !== size || now.modificationTime !== hdfs.modificationTime) throw changedError(name);
}

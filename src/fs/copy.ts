// Copies between any two file systems.

import { cannot } from "../errors/errors.ts";
import { chunksOf, type FileRef, refTo } from "./file-ref.ts";
import type { Content, Path } from "./file-system.ts";
import { inParallel } from "./in-parallel.ts";
import { localPath } from "./local/local-file-system.ts";
import { assertNotReadOnly, PRIVATE_FILE } from "./permissions.ts";
import { hiddenSibling, replaceFile } from "./replace.ts";

/** Writes a file under a hidden name and then renames it, so that readers never see a partial file. */
export async function createAtomically(target: Path, content: Content, overwrite: boolean): Promise<void> {
  const { fs, real } = target;
  const earlier = overwrite ? await real.stat() : undefined;
  if (earlier) await assertNotReadOnly(target, earlier);
  const draft = hiddenSibling(real);
  try {
    await fs.create(draft.path, content, earlier && PRIVATE_FILE);
    await (overwrite ? replaceFile(draft, real) : fs.rename(draft.path, real.path));
  } catch (error) {
    // A failure to clean up must not hide the first error.
    await fs.remove(draft.path).catch(() => {});
    cannot(`write ${target}`)(error);
  }
}

/** Copies a file to a new path on this machine. */
export async function download(ref: FileRef, path: string): Promise<void> {
  const { fs } = localPath(path);
  await fs.mkdir(fs.paths.dirname(path));
  await fs.create(path, () => chunksOf(ref)).catch(cannot(`write ${path}`));
}

/** Copies a folder's contents recursively. It is not atomic, so nothing should be reading `to` yet. */
export async function copyContents(from: Path, to: Path, signal?: AbortSignal): Promise<void> {
  await inParallel(await from.fs.list(from.path), async (entry) => {
    const source = from.at(entry.path);
    const target = to.child(source.baseName);
    if (entry.type !== "folder") return to.fs.create(target.path, () => chunksOf(refTo(from, entry), { signal }));
    await to.fs.mkdir(target.path);
    await copyContents(source, target, signal);
  });
}

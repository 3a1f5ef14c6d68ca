// Puts a finished draft in its place, so that a reader or a crash finds either the earlier contents or the new ones.
import type { FileStatus, Path } from "./file-system.ts";
import { uniqueSuffix } from "./local/temp-file.ts";
import { copyPermissions } from "./permissions.ts";

/** A hidden name beside `place`, from which a rename to `place` is atomic. */
export function hiddenSibling(place: Path): Path {
  return place.parent.child(`.${place.baseName.slice(0, 64)}.${uniqueSuffix()}.tmp`);
}

/** Readies a draft to replace `earlier`. Without the flush, a power cut could leave the contents of neither. */
export async function prepareReplacement(earlier: FileStatus, draft: Path): Promise<void> {
  draft.fs.flush?.(draft.path);
  await copyPermissions(earlier, draft);
}

/** Renames `draft` to `target`, which may be an earlier file. */
export async function replaceFile(draft: Path, target: Path): Promise<void> {
  const { fs } = target;
  const earlier = await target.stat();
  if (earlier) await prepareReplacement(earlier, draft);
  await fs.rename(draft.path, target.path, { overwrite: true });
  if (earlier) fs.flush?.(target.parent.path);
}

/** Where one rename cannot replace `target`, this moves it aside, and removes it only after `draft` is in its place. */
export async function replaceInTwoSteps(
  draft: Path,
  target: Path,
  remove = (earlier: Path): Promise<void> => earlier.fs.remove(earlier.path),
): Promise<void> {
  const { fs, path } = target;
  const earlier = hiddenSibling(target);
  await fs.rename(path, earlier.path);
  try {
    await fs.rename(draft.path, path);
  } catch (error) {
    // Another run may have committed its output between the two renames.
    await ((await fs.stat(path)) ? remove(earlier) : fs.rename(earlier.path, path)).catch(() => {});
    throw error;
  }
  fs.flush?.(target.parent.path);
  await remove(earlier);
}

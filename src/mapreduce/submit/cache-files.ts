import { UsageError } from "../../errors/errors.ts";
import { download } from "../../fs/copy.ts";
import { type FileRef, refTo } from "../../fs/file-ref.ts";
import type { ClusterOptions, Path } from "../../fs/file-system.ts";
import { resolvePath } from "../../fs/file-systems.ts";
import { matchGlob } from "../../fs/glob.ts";
import { localPath } from "../../fs/local/local-file-system.ts";
import { makeTempFolder } from "../../fs/local/temp-file.ts";

interface CacheFiles {
  /** Where tasks open them, in the job's order. Each path ends with its file's own name. */
  paths: string[];
  /** Where they were found. */
  places: Path[];
  /** What containers must fetch, by those paths. */
  sideFiles: Record<string, FileRef>;
}

/** Makes a job's cache files available to its tasks. Downloaded copies are removed when `cleanup` is disposed of. */
export async function provideCacheFiles(
  names: string[],
  options: ClusterOptions & { tempDir: string; tasksAreRemote: boolean },
  cleanup: DisposableStack,
): Promise<CacheFiles> {
  const files: CacheFiles = { paths: [], places: [], sideFiles: {} };
  for (const [index, name] of names.entries()) {
    const place = await resolvePath(name, options);
    const [status, ...more] = await matchGlob(place, "the cache file ");
    const ref = refTo(place, status);
    const { baseName } = place.at(status.path);
    const isInPlace = place.fs.isLocal && !options.tasksAreRemote;
    if (more.length > 0 || (status.type !== "file" && !isInPlace))
      throw new UsageError(`the cache file ${name} must be one file`);
    let path = ref.path;
    if (options.tasksAreRemote) {
      path = `cache/${index}/${baseName}`;
      files.sideFiles[path] = ref;
    } else if (!isInPlace) {
      path = localPath(cleanup.use(makeTempFolder(options.tempDir)).path).child(baseName).path;
      await download(ref, path);
    }
    files.paths.push(path);
    files.places.push(place.at(status.path));
  }
  return files;
}

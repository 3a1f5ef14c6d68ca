import { fstatSync } from "node:fs";
import type { Readable } from "node:stream";
import { refTo, type StoredFile } from "./file-ref.ts";
import type { ClusterOptions, FileStatus, Path } from "./file-system.ts";
import { resolvePath } from "./file-systems.ts";
import { listDataFiles, subfoldersOf } from "./glob.ts";
import { statusOf } from "./local/local-file-system.ts";
import { readSpecialFile } from "./local/named-pipe.ts";

/** An input: either a seekable file, or a stream that can be read only once. */
export type FoundInput = {
  name: string;
  /** Standard input has none. */
  place?: Path;
  /** As in `FileStatus`. */
  id?: string;
} & ({ ref: StoredFile } | { stream(): Readable });

/** A file that is made as it is read, as those in /proc are, claims to be empty. */
export function needsStream({ fs }: Path, { type, size }: FileStatus): boolean {
  return type === "special" || (type === "file" && size === 0 && fs.isLocal);
}

/** Lists the inputs for a file, a folder, a glob, or `-` for standard input. `check` may refuse the listed files. */
export async function findInputs(
  pattern: string,
  options: ClusterOptions,
  check?: (files: FileStatus[]) => void,
): Promise<FoundInput[]> {
  if (pattern === "-") {
    return [{ name: "standard input", id: statusOf(pattern, fstatSync(0)).id, stream: () => process.stdin }];
  }
  const glob = await resolvePath(pattern, options);
  const files = await listDataFiles(glob);
  check?.(files);
  return files.map((status) => {
    const place = glob.at(status.path);
    const found = { name: String(place), place, id: status.id };
    if (needsStream(place, status)) return { ...found, stream: () => readSpecialFile(status) };
    const ref = refTo(glob, status);
    // Only a name such as `year=2026` means anything to a reader.
    if (status.path.includes("=")) ref.subfolders = subfoldersOf(glob, status.path);
    return { ...found, ref };
  });
}

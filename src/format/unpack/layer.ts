import type { StoredFile } from "../../fs/file-ref.ts";

/** A file, or what a wrapper holds. */
export interface Layer {
  /** What messages call it. */
  name: string;
  /** Its own name: `a.csv` for the contents of `a.csv.gz`. */
  fileName: string;
  /** As in a `FileRef`. */
  subfolders?: string[];
  /** The number of wrappers around it. */
  depth: number;
  /** How many times larger the zip archives around it are when unpacked. */
  inflation?: number;
  /** The file on this machine that it is, or that it was decompressed from. */
  path?: string;
}

export function layerOf({ name, subfolders, fs }: StoredFile): Layer {
  return { name, fileName: name, subfolders, depth: 0, path: fs.scheme === "file" ? name : undefined };
}

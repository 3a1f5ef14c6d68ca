import { createZipArchiveSync, ZipEntry } from "node:zlib";

/** A zip archive of `files`: contents by path, or a list of such pairs. `options` are those of Node's `ZipEntry`. */
export function zip(files, options) {
  const pairs = Array.isArray(files) ? files : Object.entries(files);
  const entries = pairs.map(([path, content]) => ZipEntry.createSync(path, Buffer.from(content), options));
  return Buffer.concat([...createZipArchiveSync(entries)]);
}

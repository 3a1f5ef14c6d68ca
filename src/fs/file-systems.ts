import { existsSync } from "node:fs";
import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import type { ClusterOptions, FileSystem, FileSystemModule, FileSystemSpec, Path } from "./file-system.ts";
import * as local from "./local/local-file-system.ts";

/** The file systems by URL scheme. A remote one is loaded when it is first used. */
const FILE_SYSTEMS = new Map<string, () => Promise<FileSystemModule>>([
  ["file", async () => local],
  ["hdfs", () => import("./hdfs/webhdfs.ts")],
]);

/** Undefined for a plain path. A single letter is a Windows drive, and `ab:/c` is a path if there is a folder `ab:`. */
export function schemeOf(text: string): string | undefined {
  const [, scheme, slashes] = /^([a-z\d][\w+.-]+):(\/+)/i.exec(text) ?? [];
  const isUrl = scheme && (slashes.length > 1 || FILE_SYSTEMS.has(scheme) || !existsSync(`${scheme}:`));
  return isUrl ? scheme.toLowerCase() : undefined;
}

function load(scheme: string): Promise<FileSystemModule> {
  const loadModule = FILE_SYSTEMS.get(scheme);
  if (loadModule) return loadModule();
  const known = [...FILE_SYSTEMS.keys()].map((name) => `${name}://`).join(" or ");
  throw new UsageError(`URLs that start with ${quote(`${scheme}://`)} are not supported; give a path, or ${known}`);
}

/** Resolves a user's path or URL to a file system and a path on it. */
export async function resolvePath(text: string, options: ClusterOptions = {}): Promise<Path> {
  const scheme = schemeOf(text);
  return scheme ? (await load(scheme)).parseUrl(text, options) : local.localPath(text);
}

/** Resolves a path or URL that must be on this machine. `role` is what the message calls it. */
export function resolveLocalPath(text: string, role: string): Path {
  const scheme = schemeOf(text);
  if (scheme && scheme !== "file") throw new UsageError(`${role} must be on this machine, and ${text} is not`);
  return scheme ? local.parseUrl(text) : local.localPath(text);
}

export async function fileSystemOf(spec: FileSystemSpec): Promise<FileSystem> {
  return (await load(spec.scheme)).fromSpec(spec);
}

// Turns a name, a folder or a glob into files, by the same rules on every file system.

import { EnvironmentError, systemError } from "../errors/errors.ts";
import type { FileStatus, FileSystem, Path } from "./file-system.ts";

const GLOB_SYNTAX = /[*?[{]/;
const ANY_FOLDERS = "**";
/** As in a shell, a wildcard skips names that start with a dot. */
const DOT_FILE = /^\./;
/**
 * As in Hadoop, names such as `_SUCCESS` and `.DS_Store` are not data. Nor is a file that Hadoop is still uploading, or
 * the lock file that Excel keeps beside an open workbook.
 */
export const NOT_DATA: RegExp = /^[._]|\._COPYING_$|^~\$.*\.xls[xm]$/;
export const NO_DATA_REMEDY = "names that start with . or _ are left out";

/** The part of a glob between two slashes: its text, and the literal name, pattern or `**` that it parses to. */
interface Segment {
  text: string;
  matcher: string | { test(name: string): boolean } | symbol;
}

/** The segments of each alternative that the glob's braces give. */
async function parseGlob({ fs, path }: Path): Promise<Segment[][]> {
  const { Minimatch } = await import("minimatch");
  // As in Hadoop, a leading ! or #, and parentheses, stand for themselves.
  const plain = { nonegate: true, nocomment: true, noext: true };
  const options = { ...plain, dot: true, windowsPathsNoEscape: fs.paths.sep === "\\" };
  // A matched folder includes all its contents, so a trailing ** only needs to match the top level.
  const { globParts, set } = new Minimatch(path.replace(/(?<=^|[\\/])\*\*$/, "*"), options);
  return globParts.map((texts, glob) => texts.map((text, at) => ({ text, matcher: set[glob][at] })));
}

/** A `hidden` name matches only a segment that looks hidden itself, such as `_*`. */
async function expand(glob: Path, hidden: RegExp): Promise<FileStatus[]> {
  const { fs } = glob;
  const found = new Map<string, FileStatus>();
  const searched = new Set<string>();

  async function search(folder: string, segments: Segment[]): Promise<void> {
    // Symbolic links can reach a folder by several paths, or form a cycle.
    const visit = [fs.realPath(folder), ...segments.map(({ text }) => text)].join("\0");
    if (searched.has(visit)) return;
    searched.add(visit);
    const [{ text }, ...rest] = segments;
    if (text === ANY_FOLDERS) await search(folder, rest);
    for (const entry of await matchesIn(folder, segments[0])) {
      if (rest.length === 0) found.set(entry.path, entry);
      else if (entry.type === "folder") await search(entry.path, text === ANY_FOLDERS ? segments : rest);
    }
  }

  async function matchesIn(folder: string, { text, matcher }: Segment): Promise<FileStatus[]> {
    const stat = (name: string): Promise<FileStatus | undefined> => fs.stat(fs.paths.join(folder, name));
    // Brackets are common in names, so a segment that names an existing entry is not a pattern.
    const named = (text.includes("[") && (await stat(text))) || (typeof matcher === "string" && (await stat(matcher)));
    if (named) return [named];
    return (await fs.list(folder)).filter(({ path }) => {
      const name = fs.paths.basename(path);
      // Only a listing shows a broken link, which must not be passed over.
      if (typeof matcher === "string") return name === matcher;
      return (!hidden.test(name) || hidden.test(text)) && (typeof matcher === "symbol" || matcher.test(name));
    });
  }

  for (const segments of await parseGlob(glob)) {
    const root = `${segments[0].text}/`;
    await (fs.paths.isAbsolute(root) ? search(root, segments.slice(1)) : search(".", segments));
  }
  return [...found.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A path that exists is taken literally, even if it contains glob characters. */
async function matchesOf(pattern: Path, hidden: RegExp): Promise<FileStatus[]> {
  const isGlob = GLOB_SYNTAX.test(pattern.path);
  // A glob may be too long to be a name. Any other failure comes up again when it is expanded.
  const exact = await (isGlob ? pattern.stat().catch(() => undefined) : pattern.stat());
  if (exact) return [exact];
  return isGlob ? expand(pattern, hidden) : [];
}

function missingError(name: string): Error {
  return systemError(`read ${name}`, Object.assign(new Error("ENOENT"), { code: "ENOENT" }));
}

/** The files and folders that match, in name order. Throws if none does, with `role` before the name. */
export async function matchGlob(pattern: Path, role = ""): Promise<FileStatus[]> {
  const matches = await matchesOf(pattern, DOT_FILE);
  if (matches.length === 0) throw missingError(role + pattern);
  return matches;
}

/** The names of the folders between a file and the folder that was named, or a glob's last one without wildcards. */
export function subfoldersOf({ fs: { paths }, path: pattern }: Path, file: string): string[] {
  const segmentsOf = (path: string): string[] => paths.resolve(path).split(paths.sep).filter(Boolean);
  const named = segmentsOf(pattern);
  const folders = segmentsOf(paths.dirname(file));
  const first = folders.findIndex((folder, at) => folder !== named[at]);
  return first < 0 ? [] : folders.slice(first);
}

/** The same text for all the symbolic and hard links to one file. */
export function identityOf(fs: FileSystem, { path, hasHardLinks, id, size, modified }: FileStatus): string {
  // An id may have more bits than a JavaScript number holds, so it is not enough.
  return hasHardLinks ? `${id} ${size} ${modified}` : fs.realPath(path);
}

/** The input files of a name, a folder or a glob. A file that several links point to is listed once. */
export async function listDataFiles(pattern: Path): Promise<FileStatus[]> {
  const { fs } = pattern;
  const files: FileStatus[] = [];
  const seen = new Set<string>();
  async function visit(status: FileStatus): Promise<void> {
    const identity = identityOf(fs, status);
    if (seen.has(identity)) return;
    seen.add(identity);
    if (status.type !== "folder") return void files.push(status);
    for (const entry of await fs.list(status.path))
      if (!NOT_DATA.test(fs.paths.basename(entry.path))) await visit(entry);
  }
  for (const match of await matchesOf(pattern, NOT_DATA)) await visit(match);
  if (seen.size === 0 && !GLOB_SYNTAX.test(pattern.path)) throw missingError(String(pattern));
  if (files.length === 0) {
    throw new EnvironmentError(`no files in ${pattern}; ${NO_DATA_REMEDY}`);
  }
  return files;
}

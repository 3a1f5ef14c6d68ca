// Turns a name, a folder or a glob into files, by the same rules on every file system.

import { EnvironmentError, systemError } from "../errors/errors.ts";
import type { FileStatus, Path } from "./file-system.ts";

const GLOB_SYNTAX = /[*?[{]/;
const ANY_FOLDERS = "**";
/** As in a shell, a wildcard passes over names that start with a dot. */
const DOT_FILE = /^\./;
/** As in Hadoop, names such as `_SUCCESS` and `.DS_Store` are not data. */
const NOT_DATA = /^[._]/;

/** What stands between two slashes of a glob: its text, and the name or the pattern that the text means. */
interface Segment {
  text: string;
  meaning: string | { test(name: string): boolean } | symbol;
}

/** The segments of each alternative that the glob's braces give. */
async function parseGlob({ fs, path }: Path): Promise<Segment[][]> {
  const { Minimatch } = await import("minimatch");
  const options = { dot: true, nonegate: true, nocomment: true, windowsPathsNoEscape: fs.paths.sep === "\\" };
  // A folder stands for all that it holds, so a last ** need match only its top level.
  const { globParts, set } = new Minimatch(path.replace(/(?<=^|[\\/])\*\*$/, "*"), options);
  return globParts.map((texts, glob) => texts.map((text, at) => ({ text, meaning: set[glob][at] })));
}

/** A wildcard matches a `hidden` name only if the segment spells out its first character. */
async function expand(glob: Path, hidden: RegExp): Promise<FileStatus[]> {
  const { fs } = glob;
  const found = new Map<string, FileStatus>();
  const searched = new Set<string>();

  async function search(folder: string, segments: Segment[]): Promise<void> {
    // Links can lead to one folder in many ways, or in a circle.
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

  async function matchesIn(folder: string, { text, meaning }: Segment): Promise<FileStatus[]> {
    if (typeof meaning === "string")
      return [await fs.stat(fs.paths.join(folder, meaning))].filter((status) => !!status);
    const entries = await fs.list(folder);
    const exact = entries.filter(({ path }) => text.includes("[") && fs.paths.basename(path) === text);
    if (exact.length > 0) return exact;
    return entries.filter(({ path }) => {
      const name = fs.paths.basename(path);
      return (!hidden.test(name) || name[0] === text[0]) && (typeof meaning === "symbol" || meaning.test(name));
    });
  }

  for (const segments of await parseGlob(glob)) {
    const root = `${segments[0].text}/`;
    await (fs.paths.isAbsolute(root) ? search(root, segments.slice(1)) : search(".", segments));
  }
  return [...found.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A name that exists is never a glob. */
async function matchesOf(pattern: Path, hidden: RegExp): Promise<FileStatus[]> {
  const exact = await pattern.stat();
  if (exact) return [exact];
  return GLOB_SYNTAX.test(pattern.path) ? expand(pattern, hidden) : [];
}

function missingError(name: string): Error {
  return systemError(`read ${name}`, Object.assign(new Error("ENOENT"), { code: "ENOENT" }));
}

/** The files and folders that a name or a glob stands for, in name order: at least one. `role` is for the error. */
export async function matchGlob(pattern: Path, role = ""): Promise<FileStatus[]> {
  const matches = await matchesOf(pattern, DOT_FILE);
  if (matches.length === 0) throw missingError(role + pattern);
  return matches;
}

/** The files that a name, a folder or a glob stands for as an input: each once, however many links lead to it. */
export async function listDataFiles(pattern: Path): Promise<FileStatus[]> {
  const { fs } = pattern;
  const files: FileStatus[] = [];
  const seen = new Set<string>();
  async function visit(status: FileStatus): Promise<void> {
    const real = fs.realPath(status.path);
    if (seen.has(real)) return;
    seen.add(real);
    if (status.type !== "folder") return void files.push(status);
    for (const entry of await fs.list(status.path))
      if (!NOT_DATA.test(fs.paths.basename(entry.path))) await visit(entry);
  }
  for (const match of await matchesOf(pattern, NOT_DATA)) await visit(match);
  if (seen.size === 0 && !GLOB_SYNTAX.test(pattern.path)) throw missingError(String(pattern));
  if (files.length === 0)
    throw new EnvironmentError(`no files in ${pattern}; names that start with . or _ are left out`);
  return files;
}

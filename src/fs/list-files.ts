import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt, EnvironmentError } from "../errors/errors.ts";

export const GLOB_SYNTAX = /[*?[{]/;

/** As in Hadoop, names such as `_SUCCESS` and `.DS_Store` are not data. */
export function isData(path: string): boolean {
  return !/^[._]/.test(basename(path));
}

export function noFilesError(pattern: string): Error {
  return new EnvironmentError(`no files in ${pattern}; names that start with . or _ are left out`);
}

function filesUnder(path: string): string[] {
  if (!attempt(`read ${path}`, () => statSync(path)).isDirectory()) return [path];
  const names = attempt(`read ${path}`, () => readdirSync(path));
  return names
    .filter(isData)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

async function matches(pattern: string): Promise<string[]> {
  const { globSync } = await import("tinyglobby");
  const slashed = process.platform === "win32" ? pattern.replaceAll("\\", "/") : pattern;
  const absolute = /^([A-Za-z]:)?\//.test(slashed);
  return globSync(slashed, { absolute, onlyFiles: false, expandDirectories: false }).filter(isData).sort();
}

/** The files that a file name, a folder or a glob stands for, each once, in name order. */
export async function listFiles(pattern: string): Promise<string[]> {
  const paths = GLOB_SYNTAX.test(pattern) && !existsSync(pattern) ? await matches(pattern) : [pattern];
  const files = new Set(paths.flatMap(filesUnder));
  if (files.size === 0) throw noFilesError(pattern);
  return [...files];
}

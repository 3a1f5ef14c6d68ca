import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { GlobOptions } from "tinyglobby";
import { globSync } from "tinyglobby";
import { attempt, EnvironmentError, systemError } from "../errors/errors.ts";

export const GLOB_SYNTAX = /[*?[{]/;
const ABSENT: unknown[] = ["ENOENT", "ENOTDIR"];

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

function matches(pattern: string): string[] {
  const slashed = process.platform === "win32" ? pattern.replaceAll("\\", "/") : pattern;
  const absolute = /^([A-Za-z]:)?\//.test(slashed);
  // The library passes over what it cannot read, which would lose rows without a word.
  let failure: Error | undefined;
  const fs = {
    readdirSync(folder: string): Dirent[] {
      try {
        return readdirSync(folder, { withFileTypes: true });
      } catch (error) {
        if (!ABSENT.includes((error as NodeJS.ErrnoException).code)) failure ??= systemError(`read ${folder}`, error);
        return [];
      }
    },
    // A broken link stands for itself, and fails later if it matches.
    realpathSync: (link: string) => (existsSync(link) ? realpathSync(link) : link),
    statSync: lstatSync,
  } as unknown as GlobOptions["fs"];
  const paths = globSync(slashed, { absolute, onlyFiles: false, expandDirectories: false, fs });
  if (failure) throw failure;
  return paths.filter(isData).sort();
}

/** The files that a file name, a folder or a glob stands for, each once, in name order. */
export function listFiles(pattern: string): string[] {
  const paths = GLOB_SYNTAX.test(pattern) && !existsSync(pattern) ? matches(pattern) : [pattern];
  const files = new Set(paths.flatMap(filesUnder));
  if (files.size === 0) throw noFilesError(pattern);
  return [...files];
}

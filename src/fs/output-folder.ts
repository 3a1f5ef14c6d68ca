import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { attempt, EnvironmentError, UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import { isHdfs, parseHdfsUrl } from "./hdfs/hdfs-url.ts";
import { uniqueSuffix } from "./local/temp-file.ts";

export const SUCCESS = "_SUCCESS";
/** What a job leaves in its folder, Hadoop's checksum files included. */
const JOB_FILE = /^\.?(_SUCCESS|[A-Za-z0-9]+-[mr]-\d{5,})(\.crc)?$/;

/** Where a path leads once links are followed. It need not exist. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  if (existsSync(absolute) || dirname(absolute) === absolute) return realpathSync(absolute);
  return join(realPath(dirname(absolute)), basename(absolute));
}

export function isInside(folder: string, path: string): boolean {
  if (isHdfs(folder) || isHdfs(path)) {
    // One HDFS goes by many names, so only the paths are compared.
    const [outer, inner] = [folder, path].map((url) => posix.join(parseHdfsUrl(url).path, "/"));
    return isHdfs(folder) && isHdfs(path) && inner.startsWith(outer);
  }
  const way = relative(realPath(folder), realPath(path));
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

export function hiddenName(name: string): string {
  return `.${name.slice(0, 64)}.${uniqueSuffix()}.tmp`;
}

/** A hidden name beside `path`, from which a rename to `path` is atomic. */
export function siblingOf(path: string): string {
  return join(dirname(path), hiddenName(basename(path)));
}

/** Refuses to replace a file, which has no `names`, or a folder, unless asked to and a job wrote all that it holds. */
export function assertReplaceable(folder: string, names: string[] | undefined, overwrite: boolean): void {
  if (!names) throw new UsageError(`${folder} is a file; choose a new folder for the output`);
  if (!overwrite) throw new UsageError(`${folder} already exists; choose a new folder, or replace it with --overwrite`);
  const foreign = names.find((name) => !JOB_FILE.test(name));
  if (foreign === undefined && (names.length === 0 || names.includes(SUCCESS))) return;
  const reason = foreign === undefined ? `it has no ${SUCCESS}` : `it holds ${quote(foreign)}`;
  throw new UsageError(
    `${folder} is not an earlier job's output (${reason}), so it is not replaced; choose another folder`,
  );
}

/** Refuses an output folder that a job may not write. */
export function assertWritableFolder(path: string, overwrite: boolean): void {
  if (!existsSync(path)) return;
  const names = statSync(path).isDirectory() ? attempt(`read ${path}`, () => readdirSync(path)) : undefined;
  assertReplaceable(path, names, overwrite);
}

/** The marker goes first, so that a folder whose removal is cut short does not look complete. */
function remove(folder: string): void {
  for (const path of [join(folder, SUCCESS), folder]) rmSync(path, { recursive: true, force: true });
}

/** An output folder that is filled under a hidden name, and appears whole or not at all. */
export class OutputFolder {
  readonly staging: string;
  private readonly target: string;
  private readonly path: string;
  private readonly overwrite: boolean;

  constructor(path: string, overwrite: boolean) {
    this.path = path;
    this.overwrite = overwrite;
    assertWritableFolder(path, overwrite);
    this.target = realPath(path);
    this.staging = siblingOf(this.target);
    // The new folder is no more open to others than the one that it replaces.
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    attempt(`create ${path}`, () => mkdirSync(this.staging, { recursive: true, mode }));
  }

  commit(): void {
    if (existsSync(this.path) && !this.overwrite) {
      throw new EnvironmentError(`${this.path} appeared while the job ran, and was left alone; choose another folder`);
    }
    assertWritableFolder(this.path, this.overwrite);
    attempt(`write ${this.path}`, () => {
      writeFileSync(join(this.staging, SUCCESS), "");
      const earlier = siblingOf(this.target);
      // Otherwise a folder that another run commits at this moment stays, and fails the rename.
      const replaces = this.overwrite && existsSync(this.target);
      if (replaces) renameSync(this.target, earlier);
      try {
        renameSync(this.staging, this.target);
      } catch (error) {
        if (replaces && !existsSync(this.target)) renameSync(earlier, this.target);
        else remove(earlier);
        throw error;
      }
      remove(earlier);
    });
  }

  /** Does nothing after a commit. */
  discard(): void {
    remove(this.staging);
  }
}

export function partName(output: string, isMap: boolean, task: number): string {
  return `${output}-${isMap ? "m" : "r"}-${String(task).padStart(5, "0")}`;
}

// Commits outputs atomically on any file system: each is written under a hidden name and then renamed.
// Tasks write only to this machine's disk, so an output on another file system is uploaded by its commit.
import { closeSync, createReadStream, fchmodSync, openSync } from "node:fs";
import { attempt, cannot, EnvironmentError, UsageError } from "../errors/errors.ts";
import { MB } from "../errors/sizes.ts";
import { quote } from "../errors/wording.ts";
import { copyContents, createAtomically, hiddenSibling } from "./copy.ts";
import type { Path } from "./file-system.ts";
import { localPath } from "./local/local-file-system.ts";
import { makeTempFolder } from "./local/temp-file.ts";

/** The prefix of the main output's part files. */
export const MAIN_OUTPUT = "part";
const SUCCESS = "_SUCCESS";
/** What a job leaves in its folder, Hadoop's checksum files included. */
const JOB_FILE = /^\.?(_SUCCESS|[A-Za-z0-9]+-[mr]-\d{5,})(\.crc)?$/;

export function partName(output: string, isMap: boolean, task: number): string {
  return `${output}-${isMap ? "m" : "r"}-${String(task).padStart(5, "0")}`;
}

export interface CommitOptions {
  /** Lets a folder replace an earlier run's. A file is always replaced. */
  overwrite?: boolean;
  tempDir: string;
  signal?: AbortSignal;
}

/** Throws if the folder exists, unless `overwrite` is set and the folder holds only an earlier run's output. */
export async function assertWritableFolder(folder: Path, overwrite = false): Promise<void> {
  // The real path has no slash at its end, with which a file would not be found.
  const existing = await folder.fs.stat(folder.fs.realPath(folder.path));
  if (!existing) return;
  if (existing.type !== "folder") throw new UsageError(`${folder} is a file; choose a new folder for the output`);
  if (!overwrite) throw new UsageError(`${folder} already exists; choose a new folder, or replace it with --overwrite`);
  const names = (await folder.fs.list(folder.path)).map(({ path }) => folder.at(path).baseName);
  const foreign = names.find((name) => !JOB_FILE.test(name));
  if (foreign === undefined && (names.length === 0 || names.includes(SUCCESS))) return;
  const reason = foreign === undefined ? `it has no ${SUCCESS}` : `it holds ${quote(foreign)}`;
  throw new UsageError(
    `${folder} is not an earlier job's output (${reason}), so it is not replaced; choose another folder`,
  );
}

/** An output that is being written. Disposing of it before it is committed removes what was written. */
abstract class PendingOutput implements AsyncDisposable {
  /** The path as the user gave it. */
  readonly target: Path;
  /** `target` with symbolic links resolved, so that a link is kept and the file that it points to is replaced. */
  protected readonly real: Path;
  protected readonly hidden: Path;
  /** Where this machine writes: the hidden name itself, or a temporary folder. */
  protected readonly staged: Path;
  protected readonly options: CommitOptions;
  protected readonly cleanup = new AsyncDisposableStack();
  protected isCommitted = false;

  constructor(target: Path, options: CommitOptions) {
    const { fs } = target;
    this.target = target;
    this.options = options;
    this.real = target.at(fs.realPath(target.path));
    this.hidden = hiddenSibling(this.real);
    this.staged = fs.isLocal ? this.hidden : localPath(this.cleanup.use(makeTempFolder(options.tempDir)).path);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.cleanup.disposeAsync();
    // A failure to clean up must not hide the error that ended the run.
    if (!this.isCommitted) await this.hidden.fs.remove(this.hidden.path).catch(() => {});
  }
}

export class OutputFile extends PendingOutput {
  fd = -1;
  private readonly file = this.staged === this.hidden ? this.hidden.path : this.staged.child("output").path;

  static async open(target: Path, options: CommitOptions): Promise<OutputFile> {
    // The new file gets the permissions of the one that it replaces.
    const mode = target.fs.isLocal ? (await target.stat())?.mode : undefined;
    const output = new OutputFile(target, options);
    output.fd = attempt(`write ${target}`, () => openSync(output.file, "wx", mode));
    output.cleanup.defer(() => output.close());
    if (mode !== undefined) fchmodSync(output.fd, mode);
    return output;
  }

  async commit(): Promise<void> {
    const { real, file } = this;
    attempt(`write ${this.target}`, () => this.close());
    if (real.fs.isLocal)
      await real.fs.rename(file, real.path, { overwrite: true }).catch(cannot(`write ${this.target}`));
    else
      await createAtomically(
        real,
        () => createReadStream(file, { highWaterMark: MB, signal: this.options.signal }),
        true,
      );
    this.isCommitted = true;
  }

  private close(): void {
    const { fd } = this;
    this.fd = -1;
    if (fd >= 0) closeSync(fd);
  }
}

export class OutputFolder extends PendingOutput {
  /** The local folder that tasks write their part files to. */
  readonly staging = this.staged.path;

  static async open(target: Path, options: CommitOptions): Promise<OutputFolder> {
    await assertWritableFolder(target, options.overwrite);
    // The new folder gets at most the permissions of the one that it replaces.
    const mode = (await target.stat())?.mode;
    const output = new OutputFolder(target, options);
    try {
      await target.fs.mkdir(output.hidden.path, mode);
    } catch (cause) {
      await output[Symbol.asyncDispose]();
      if (!(cause instanceof EnvironmentError)) cannot(`create ${target}`)(cause);
      throw new EnvironmentError(`cannot create ${target}: ${(cause as Error).message}`, { cause });
    }
    return output;
  }

  /** Moves or copies into this output the part files that containers wrote to `folder`. */
  async adopt(folder: Path): Promise<void> {
    if (await this.hidden.fs.moveFolderFrom?.(folder, this.hidden.path)) return;
    await copyContents(folder, this.staged, this.options.signal).catch(cannot(`write ${this.target}`));
  }

  async commit(): Promise<void> {
    const { target, hidden, staged } = this;
    const { overwrite, signal } = this.options;
    if (staged !== hidden) await copyContents(staged, hidden, signal);
    await hidden.fs.create(hidden.child(SUCCESS).path, "").catch(cannot(`write ${target}`));
    signal?.throwIfAborted();
    const exists = (await target.stat()) !== undefined;
    if (exists && !overwrite) {
      throw new EnvironmentError(`${target} appeared while the job ran, and was left alone; choose another folder`);
    }
    await assertWritableFolder(target, overwrite);
    await (exists ? this.replace() : hidden.fs.rename(hidden.path, this.real.path)).catch(cannot(`write ${target}`));
    this.isCommitted = true;
  }

  /** Renames the earlier output, and removes it only after a new one is in place. */
  private async replace(): Promise<void> {
    const { fs, path } = this.real;
    const earlier = hiddenSibling(this.real);
    // Remove _SUCCESS first, so that a partly removed folder does not look complete.
    const removeEarlier = (): Promise<void> =>
      fs.remove(earlier.child(SUCCESS).path).then(() => fs.remove(earlier.path));
    await fs.rename(path, earlier.path);
    try {
      await fs.rename(this.hidden.path, path);
    } catch (error) {
      // Another run may have committed its output between the two renames.
      await ((await fs.stat(path)) ? removeEarlier() : fs.rename(earlier.path, path)).catch(() => {});
      throw error;
    }
    await removeEarlier();
  }
}

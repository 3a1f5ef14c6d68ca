// Commits outputs atomically on any file system: each is written under a hidden name and then renamed.
// Tasks write only to this machine's disk, so an output on another file system is uploaded by its commit.
import { closeSync, createReadStream, openSync } from "node:fs";
import { attempt, cannot, EnvironmentError } from "../errors/errors.ts";
import { MB } from "../errors/sizes.ts";
import { copyContents, createAtomically } from "./copy.ts";
import { chunksOf, refTo } from "./file-ref.ts";
import type { FileStatus, Path } from "./file-system.ts";
import { inParallel } from "./in-parallel.ts";
import { type EarlierOutput, findEarlierOutput, modelsIn, type ReplaceOptions, SUCCESS } from "./job-folder.ts";
import { localPath } from "./local/local-file-system.ts";
import { makeTempFolder } from "./local/temp-file.ts";
import { assertNotReadOnly, copyPermissions, PRIVATE_FILE, PRIVATE_FOLDER } from "./permissions.ts";
import { hiddenSibling, prepareReplacement, replaceFile, replaceInTwoSteps } from "./replace.ts";

export { MAIN_OUTPUT, partName } from "./job-folder.ts";

export interface CommitOptions extends ReplaceOptions {
  tempDir: string;
  signal?: AbortSignal;
}

/** An output that is being written. Disposing of it before it is committed removes what was written. */
abstract class PendingOutput implements AsyncDisposable {
  /** The path as the user gave it. */
  readonly target: Path;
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
    this.real = target.real;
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
    const earlier = await target.stat();
    if (earlier) await assertNotReadOnly(target, earlier);
    const output = new OutputFile(target, options);
    output.fd = attempt(`write ${target}`, () => openSync(output.file, "wx", earlier && PRIVATE_FILE));
    output.cleanup.defer(() => output.close());
    return output;
  }

  async commit(): Promise<void> {
    const { real, file } = this;
    attempt(`write ${this.target}`, () => this.close());
    const content = () => createReadStream(file, { highWaterMark: MB, signal: this.options.signal });
    if (real.fs.isLocal) await replaceFile(this.hidden, real).catch(cannot(`write ${this.target}`));
    else await createAtomically(real, content, true);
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
    const earlier = await findEarlierOutput(target, options);
    const output = new OutputFolder(target, options);
    try {
      await target.fs.mkdir(output.hidden.path, earlier && PRIVATE_FOLDER);
      // With no earlier files to go by, the new ones get what they would if they were created in that folder.
      if (earlier?.files.size === 0) await copyPermissions(earlier.folder, output.hidden);
    } catch (cause) {
      await output[Symbol.asyncDispose]();
      if (!(cause instanceof EnvironmentError)) cannot(`create ${target}`)(cause);
      throw new EnvironmentError(`cannot create ${target}: ${(cause as Error).message}`, { cause });
    }
    return output;
  }

  /**
   * Provides the folder that containers will write to. It is made here and moved there, if a rename can do that, so
   * that their files inherit this place's group and default ACL. The user may not be allowed to set that group later.
   */
  async prepareParts(folder: Path): Promise<void> {
    const { fs, path } = this.hidden.child(folder.baseName);
    if (!fs.moveFrom) return;
    await fs.mkdir(path);
    if (!(await folder.fs.moveFrom?.(this.hidden.at(path), folder.path))) await fs.remove(path);
  }

  /** Moves or copies into this output the part files that containers wrote to `folder`. */
  async adopt(folder: Path): Promise<void> {
    const { hidden, staged } = this;
    const { signal } = this.options;
    // A moved file keeps the permissions that it had. An empty one shows those of a file that is created here.
    const sample = hidden.child("_sample");
    await hidden.fs.create(sample.path, "").catch(cannot(`write ${this.target}`));
    const model = (await sample.stat()) as FileStatus;
    const files = (await folder.fs.list(folder.path)).filter(({ type }) => type === "file");
    await inParallel(files, async (file) => {
      const part = folder.at(file.path);
      const moved = hidden.child(part.baseName);
      if (await hidden.fs.moveFrom?.(part, moved.path)) await copyPermissions(model, moved);
      else await staged.fs.create(staged.child(part.baseName).path, () => chunksOf(refTo(folder, file), { signal }));
    }).catch(cannot(`write ${this.target}`));
    await hidden.fs.remove(sample.path);
  }

  async commit(): Promise<void> {
    const { target, hidden, staged } = this;
    const { overwrite, signal } = this.options;
    if (staged !== hidden) await copyContents(staged, hidden, signal);
    await hidden.fs.create(hidden.child(SUCCESS).path, "").catch(cannot(`write ${target}`));
    signal?.throwIfAborted();
    if (!overwrite && (await target.stat())) {
      throw new EnvironmentError(`${target} appeared while the job ran, and was left alone; choose another folder`);
    }
    const earlier = await findEarlierOutput(target, this.options);
    await (earlier ? this.replace(earlier) : hidden.fs.rename(hidden.path, this.real.path)).catch(
      cannot(`write ${target}`),
    );
    this.isCommitted = true;
  }

  private async replace(earlier: EarlierOutput): Promise<void> {
    const { hidden } = this;
    const { fs } = hidden;
    const modelFor = modelsIn(earlier);
    const prepare = async (name: string): Promise<void> => {
      const file = hidden.child(name);
      if (earlier.files.size > 0) await prepareReplacement(modelFor(name), file);
      else fs.flush?.(file.path);
    };
    const names = (await fs.list(hidden.path)).map(({ path }) => hidden.at(path).baseName);
    await inParallel(
      names.filter((name) => name !== SUCCESS),
      prepare,
    );
    // The next run takes a file that changed after _SUCCESS for one that a user added.
    await prepare(SUCCESS);
    await prepareReplacement(earlier.folder, hidden);
    await replaceInTwoSteps(hidden, this.real, async (folder) => {
      // Remove _SUCCESS first, so that a partly removed folder does not look complete.
      await fs.remove(folder.child(SUCCESS).path);
      await fs.remove(folder.path);
    });
  }
}

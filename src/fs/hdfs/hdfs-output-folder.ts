import { rmSync } from "node:fs";
import { posix } from "node:path";
import { EnvironmentError } from "../../errors/errors.ts";
import { makeTempFolder } from "../local/temp-file.ts";
import { assertReplaceable, SUCCESS } from "../output-folder.ts";
import type { HdfsPath } from "./hdfs-path.ts";
import { failedWith } from "./http.ts";
import { downloadFolder, hdfsSiblingOf, uploadFolder } from "./transfer.ts";
import type { WebHdfs } from "./webhdfs.ts";

/** Refuses an output folder that a job may not write. Returns whether it exists. */
async function assertWritableHdfsFolder({ hdfs, path, text }: HdfsPath, overwrite: boolean): Promise<boolean> {
  const existing = await hdfs.status(path);
  const names =
    existing?.type === "DIRECTORY" ? (await hdfs.list(path)).map((entry) => posix.basename(entry.path)) : undefined;
  if (existing) assertReplaceable(text, names, overwrite);
  return existing !== undefined;
}

/** An output folder in HDFS that is filled under a hidden name, and appears whole or not at all. */
export class HdfsOutputFolder {
  /** A local folder, whose files are uploaded by the commit. */
  readonly staging: string;
  private readonly hidden: string;
  private readonly target: HdfsPath;
  private readonly overwrite: boolean;

  private constructor(target: HdfsPath, overwrite: boolean, tempDir: string) {
    this.target = target;
    this.overwrite = overwrite;
    this.staging = makeTempFolder(tempDir);
    this.hidden = hdfsSiblingOf(target.path);
  }

  static async open(target: HdfsPath, overwrite: boolean, tempDir: string): Promise<HdfsOutputFolder> {
    await assertWritableHdfsFolder(target, overwrite);
    const output = new HdfsOutputFolder(target, overwrite, tempDir);
    try {
      // The new folder is no more open to others than the one that it replaces.
      await target.hdfs.mkdir(output.hidden, (await target.hdfs.status(target.path))?.permission);
      return output;
    } catch (cause) {
      rmSync(output.staging, { recursive: true });
      throw new EnvironmentError(`cannot create ${target.text}: ${(cause as Error).message}`, { cause });
    }
  }

  /** Takes over the files that tasks left in `folder`. Where HDFS can rename them, none is copied. */
  async adopt(from: WebHdfs, folder: string, signal?: AbortSignal): Promise<void> {
    const { hdfs } = this.target;
    if (await from.isSameAs(hdfs)) {
      const permission = (await hdfs.status(this.hidden))?.permission as string;
      try {
        await hdfs.chmod(folder, permission);
        return await hdfs.rename(folder, this.hidden, { overwrite: true });
      } catch (error) {
        // No rename crosses the border of an encryption zone.
        if (!failedWith(error, "IOException")) throw error;
      }
    }
    await downloadFolder(from, folder, this.staging, signal);
  }

  async commit(signal?: AbortSignal): Promise<void> {
    const { hdfs, path } = this.target;
    await uploadFolder(hdfs, this.staging, this.hidden, signal);
    await hdfs.write(`${this.hidden}/${SUCCESS}`, "");
    signal?.throwIfAborted();
    const earlier = (await assertWritableHdfsFolder(this.target, this.overwrite)) && hdfsSiblingOf(path);
    if (earlier) await hdfs.rename(path, earlier);
    try {
      await hdfs.rename(this.hidden, path);
    } catch (error) {
      // The first fault is the one to tell.
      if (earlier) await this.putBack(earlier).catch(() => {});
      throw error;
    }
    if (earlier) await hdfs.remove(earlier, { recursive: true });
  }

  /** Leaves a committed output alone. */
  async discard(): Promise<void> {
    rmSync(this.staging, { recursive: true, force: true });
    await this.target.hdfs.remove(this.hidden, { recursive: true });
  }

  /** Returns an output that was moved aside to its place, unless a newer one is there. */
  private async putBack(earlier: string): Promise<void> {
    const { hdfs, path } = this.target;
    if (await hdfs.status(path)) await hdfs.remove(earlier, { recursive: true });
    else await hdfs.rename(earlier, path);
  }
}

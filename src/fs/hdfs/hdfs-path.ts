import { posix } from "node:path";
import picomatch from "picomatch";
import { EnvironmentError } from "../../errors/errors.ts";
import { GLOB_SYNTAX, isData, noFilesError } from "../glob.ts";
import { ClusterAddress, type ClusterOptions } from "./cluster-address.ts";
import type { HdfsRef } from "./hdfs-ref.ts";
import { isHdfs, parseHdfsUrl } from "./hdfs-url.ts";
import { type HdfsStatus, WebHdfs } from "./webhdfs.ts";

/** A path or glob in HDFS as a user wrote it: a URL, an absolute path, or one from the user's home folder. */
export class HdfsPath {
  readonly hdfs: WebHdfs;
  /** Absolute, with no slash at its end. */
  readonly path: string;
  private readonly prefix: string;
  readonly text: string;

  constructor(text: string, options: ClusterOptions = {}) {
    this.text = text;
    const { authority, path } = isHdfs(text) ? parseHdfsUrl(text) : { authority: "", path: text };
    const address = new ClusterAddress(options, authority);
    this.hdfs = WebHdfs.at(address.hdfsAccess());
    this.path = posix.resolve("/user", address.user, path);
    this.prefix = `hdfs://${authority}`;
  }

  /** What messages call a path on the same file system. */
  nameOf(path: string): string {
    return this.prefix + path;
  }

  /** What it stands for, in name order: at least one file or folder. */
  async matches(): Promise<HdfsStatus[]> {
    const found = await this.expand(this.path);
    if (found.length === 0) throw new EnvironmentError(`cannot read ${this.nameOf(this.path)}: no such file or folder`);
    return found;
  }

  /** The files that it stands for as an input, by the rules of local ones. */
  async dataFiles(): Promise<HdfsRef[]> {
    const files: HdfsRef[] = [];
    const visit = async (status: HdfsStatus): Promise<void> => {
      const { path, type } = status;
      if (path !== this.path && !isData(path)) return;
      if (type === "DIRECTORY") for (const entry of await this.hdfs.list(path)) await visit(entry);
      else files.push(this.hdfs.refTo(status, this.nameOf(path)));
    };
    for (const match of await this.matches()) await visit(match);
    if (files.length === 0) throw noFilesError(this.text);
    return files;
  }

  /** As on the local disk, a name that exists is never a glob. */
  private async expand(pattern: string): Promise<HdfsStatus[]> {
    const exact = await this.hdfs.status(pattern);
    if (exact || !GLOB_SYNTAX.test(pattern)) return exact ? [exact] : [];
    const fits = picomatch(posix.basename(pattern));
    const found: HdfsStatus[] = [];
    for (const parent of await this.expand(posix.dirname(pattern))) {
      const entries = parent.type === "DIRECTORY" ? await this.hdfs.list(parent.path) : [];
      found.push(...entries.filter(({ path }) => fits(posix.basename(path))));
    }
    return found;
  }
}

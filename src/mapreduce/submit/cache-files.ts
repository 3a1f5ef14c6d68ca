import { accessSync, rmSync } from "node:fs";
import { basename, resolve } from "node:path";
import { attempt, UsageError } from "../../errors/errors.ts";
import type { ClusterOptions } from "../../fs/hdfs/cluster-address.ts";
import { HdfsPath } from "../../fs/hdfs/hdfs-path.ts";
import { isHdfs } from "../../fs/hdfs/hdfs-url.ts";
import { download, localPathIn } from "../../fs/hdfs/transfer.ts";
import { makeTempFolder } from "../../fs/local/temp-file.ts";

/** Gives tasks their cache files as local ones, wherever they came from. */
export class CacheFiles {
  private downloads?: string;
  private readonly tempDir: string;
  private readonly cluster: ClusterOptions;

  constructor(tempDir: string, cluster: ClusterOptions) {
    this.tempDir = tempDir;
    this.cluster = cluster;
  }

  /** An absolute path on this machine, with the file's own name. */
  async localPath(path: string): Promise<string> {
    if (isHdfs(path)) return this.download(path);
    attempt(`read the cache file ${path}`, () => accessSync(path));
    return resolve(path);
  }

  close(): void {
    if (this.downloads) rmSync(this.downloads, { recursive: true });
  }

  private async download(url: string): Promise<string> {
    const source = new HdfsPath(url, this.cluster);
    const [file, ...more] = await source.matches();
    if (more.length > 0 || file.type !== "FILE") throw new UsageError(`the cache file ${url} must be one file`);
    this.downloads ??= makeTempFolder(this.tempDir);
    const local = localPathIn(makeTempFolder(this.downloads), file);
    await download(source.hdfs, file, local);
    return local;
  }
}

/** Where a container has the job's cache file number `index`, from its working folder. */
export function pathInContainer(local: string, index: number): string {
  return `cache/${index}/${basename(local)}`;
}

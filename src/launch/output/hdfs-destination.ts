// A join's outputs in HDFS. Each is written to a local file, which the commit uploads.
import { closeSync, openSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt, UsageError } from "../../errors/errors.ts";
import type { Destination } from "../../fs/destination.ts";
import type { ClusterOptions } from "../../fs/hdfs/cluster-address.ts";
import { HdfsOutputFolder } from "../../fs/hdfs/hdfs-output-folder.ts";
import { HdfsPath } from "../../fs/hdfs/hdfs-path.ts";
import { putFile } from "../../fs/hdfs/transfer.ts";
import { makeTempFolder, writeFully } from "../../fs/local/temp-file.ts";
import { partName } from "../../fs/output-folder.ts";
import { MAIN_OUTPUT } from "../../mapreduce/api/paths.ts";

interface Options extends ClusterOptions {
  overwrite?: boolean;
  tempDir: string;
  signal?: AbortSignal;
}

function create(path: string): number {
  return attempt(`create ${path} (--temp-dir)`, () => openSync(path, "wx"));
}

async function fileDestination(target: HdfsPath, { tempDir, signal }: Options): Promise<Destination> {
  if ((await target.hdfs.status(target.path))?.type === "DIRECTORY") {
    throw new UsageError(`${target.text} is a folder; name a file, or end the name with / for part files`);
  }
  const folder = makeTempFolder(tempDir);
  const local = join(folder, "output");
  const fd = create(local);
  return {
    output: { name: target.text, fd, seekable: true },
    commit: () => putFile(target.hdfs, local, target.path, { force: true, signal }),
    discard() {
      closeSync(fd);
      rmSync(folder, { recursive: true });
    },
  };
}

/** On YARN, containers write parts of their own beside the local one, and those never pass through this machine. */
async function folderDestination(target: HdfsPath, header: string, options: Options): Promise<Destination> {
  const folder = await HdfsOutputFolder.open(target, !!options.overwrite, options.tempDir);
  const local = join(folder.staging, partName(MAIN_OUTPUT, false, 0));
  const fd = create(local);
  writeFully(local, fd, Buffer.from(header), null);
  return {
    output: {
      name: target.text,
      fd,
      seekable: false,
      parts: {
        header,
        adopt(hdfs, parts) {
          // A stage on this machine may have added rows. The containers' parts are then map tasks', so no name clashes.
          if (statSync(local).size === Buffer.byteLength(header)) rmSync(local);
          return folder.adopt(hdfs, parts, options.signal);
        },
      },
    },
    commit: () => folder.commit(options.signal),
    discard() {
      closeSync(fd);
      return folder.discard();
    },
  };
}

/** A URL that ends in a slash is a folder, each of whose part files starts with `header`. */
export function openHdfsDestination(url: string, header: string, options: Options): Promise<Destination> {
  const target = new HdfsPath(url, options);
  return url.endsWith("/") ? folderDestination(target, header, options) : fileDestination(target, options);
}

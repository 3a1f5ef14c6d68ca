// How the files that containers committed reach the places that the work names.

import type { FolderOutput, SharedOutput, Work } from "../../engine/runner.ts";
import { untilAborted } from "../../errors/abort.ts";
import type { ClusterOptions } from "../../fs/hdfs/cluster-address.ts";
import { HdfsOutputFolder } from "../../fs/hdfs/hdfs-output-folder.ts";
import { HdfsPath } from "../../fs/hdfs/hdfs-path.ts";
import { isHdfs } from "../../fs/hdfs/hdfs-url.ts";
import { downloadFolder } from "../../fs/hdfs/transfer.ts";
import type { WebHdfs } from "../../fs/hdfs/webhdfs.ts";
import { writeFully } from "../../fs/local/temp-file.ts";
import { OutputFolder } from "../../fs/output-folder.ts";
import { inShared } from "../local/local-runner.ts";
import type { Relay } from "../local/ordered-writer.ts";
import type { ThreadSetup } from "../local/task-thread.ts";
import type { WorkOrder } from "./container-spec.ts";

export interface Delivery {
  /** What containers are told. */
  sharedHeaders?: WorkOrder["sharedHeaders"];
  /** Where stages on the client write. */
  target: ThreadSetup["target"];
  write: Relay;
  /** Delivers what is in `folder`, and what `clientStages` writes after it. */
  deliver(folder: string, clientStages: () => Promise<void>): Promise<void>;
  commit?(): void | Promise<void>;
  discard?(): void | Promise<void>;
}

export function openDelivery(
  { output, resources }: Work,
  hdfs: WebHdfs,
  options: ClusterOptions,
  signal?: AbortSignal,
): Delivery | Promise<Delivery> {
  return "shared" in output
    ? toShared(output.shared, hdfs, signal)
    : toFolder(output, hdfs, options, resources.tempDir, signal);
}

async function toFolder(
  { folder: name, overwrite }: FolderOutput,
  hdfs: WebHdfs,
  options: ClusterOptions,
  tempDir: string,
  signal?: AbortSignal,
): Promise<Delivery> {
  const output = isHdfs(name)
    ? await HdfsOutputFolder.open(new HdfsPath(name, options), overwrite, tempDir)
    : new OutputFolder(name, overwrite);
  return {
    target: { staging: output.staging, name },
    write: async () => undefined,
    async deliver(folder, clientStages) {
      await clientStages();
      if (output instanceof HdfsOutputFolder) await output.adopt(hdfs, folder, signal);
      else await downloadFolder(hdfs, folder, output.staging, signal);
    },
    commit: () => output.commit(signal),
    discard: () => output.discard(),
  };
}

function toShared(shared: Record<string, SharedOutput>, hdfs: WebHdfs, signal?: AbortSignal): Delivery {
  const outputs = Object.entries(shared);
  // Containers' bytes come first, so the client's stages add to the end.
  const appending = Object.fromEntries(outputs.map(([name, place]) => [name, { ...place, seekable: false }]));
  return {
    sharedHeaders: Object.fromEntries(outputs.map(([name, { parts }]) => [name, parts?.header ?? ""])),
    ...inShared({ shared: appending }),
    async deliver(folder, clientStages) {
      const written = (await hdfs.list(folder)).map(({ path }) => path);
      const pending = outputs
        .map(([name, place]) => ({ place, path: `${folder}/${name}` }))
        .filter(({ path }) => written.includes(path));
      for (const { place, path } of pending) if (!place.parts) await concatenate(hdfs, path, place, signal);
      await clientStages();
      for (const { place, path } of pending) await place.parts?.adopt(hdfs, path);
    },
  };
}

/** Part files' names sort as their tasks ran. */
async function concatenate(hdfs: WebHdfs, folder: string, place: SharedOutput, signal?: AbortSignal): Promise<void> {
  for (const { path, length } of await hdfs.list(folder)) {
    for await (const bytes of hdfs.read(path, 0, length)) {
      signal?.throwIfAborted();
      if ("fd" in place) writeFully(place.name, place.fd, bytes, null);
      else await untilAborted(place.write(bytes), signal);
    }
  }
}

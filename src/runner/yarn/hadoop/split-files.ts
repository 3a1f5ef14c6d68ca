import { DataOutput } from "../../../writable/data-output.ts";

const FORMAT_VERSION = 1;

/** A map task, as Hadoop's scheduler sees it. Our tasks find their input by their number. */
export interface MapTaskPlacement {
  bytes: number;
  /** The nodes that hold its input. */
  hosts: string[];
}

/**
 * The two files from which the application master makes map tasks. A string is a vint length and UTF-8.
 *
 *     job.split:         "SPL", int version, then per task: class name, path, long start, long length
 *     job.splitmetainfo: "META-SPL", vint version, vint tasks,
 *                        then per task: vint hosts, their names, vint offset in job.split, vint length
 */
export function splitFiles(tasks: MapTaskPlacement[]): Record<"job.split" | "job.splitmetainfo", Uint8Array> {
  const [splits, index] = [new DataOutput(), new DataOutput()];
  splits.write(Buffer.from("SPL"));
  splits.writeInt(FORMAT_VERSION);
  index.write(Buffer.from("META-SPL"));
  index.writeVInt(FORMAT_VERSION);
  index.writeVInt(tasks.length);
  for (const [task, { bytes, hosts }] of tasks.entries()) {
    index.writeVInt(hosts.length);
    for (const host of hosts) index.writeUTF(host);
    index.writeVInt(splits.length);
    index.writeVInt(bytes);
    splits.writeUTF("org.apache.hadoop.mapred.FileSplit");
    splits.writeUTF(`/split-${task}`);
    splits.writeLong(0);
    splits.writeLong(bytes);
  }
  return { "job.split": splits.getData(), "job.splitmetainfo": index.getData() };
}

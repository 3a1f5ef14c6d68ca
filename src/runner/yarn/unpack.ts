// Has containers decompress and decode files of HDFS, so that their contents never pass through the client. The
// results go to the staging folder, where the job that follows can split them like any other file.

import { posix } from "node:path";
import type { RunnerOptions } from "../../engine/options.ts";
import { MB, parseSize } from "../../errors/sizes.ts";
import type { UnpackRequest } from "../../format/input-opener.ts";
import type { SeekableFile } from "../../format/seekable-file.ts";
import type { StoredFile } from "../../fs/file-ref.ts";
import type { FileStatus, FileSystem } from "../../fs/file-system.ts";
import { inParallel } from "../../fs/in-parallel.ts";
import type { UnpackedFile } from "./container-spec.ts";
import type { JobClient } from "./job-client.ts";
import { placementOf } from "./plan.ts";

/** The client unpacks this much in less time than a job takes to start. */
const CLIENT_UNPACK_SETTING = "mrjoin.client.unpack.size";
const DEFAULT_CLIENT_UNPACK_BYTES = 16 * MB;
/** Small files share a container up to this size, which unpacks to about one block of HDFS. */
const BYTES_PER_CONTAINER = 32 * MB;

export function isWorthAJob(refs: StoredFile[], { hadoop }: RunnerOptions): boolean {
  const clientBytes = parseSize(hadoop?.[CLIENT_UNPACK_SETTING] ?? DEFAULT_CLIENT_UNPACK_BYTES, CLIENT_UNPACK_SETTING);
  return refs.reduce((bytes, { size }) => bytes + size, 0) > clientBytes;
}

function groupBySize(refs: StoredFile[]): StoredFile[][] {
  const groups: StoredFile[][] = [];
  let room = -1;
  for (const ref of refs) {
    if (ref.size > room) {
      groups.push([]);
      room = BYTES_PER_CONTAINER;
    }
    groups[groups.length - 1].push(ref);
    room -= ref.size;
  }
  return groups;
}

/** For each file of the request, the files that it holds. They last as long as `client`. */
export async function unpackInContainers(
  client: JobClient,
  hdfs: FileSystem,
  { refs, options, recordLimit }: UnpackRequest,
): Promise<SeekableFile[][]> {
  const groups = groupBySize(await inParallel(refs, (ref) => client.share(ref)));
  const placements = await inParallel(groups, (group) =>
    placementOf(group.map((ref) => ({ file: { ref }, start: 0, end: ref.size }))),
  );
  const plan = { kind: "unpack", groups, options, recordLimit } as const;
  const { folder, reports } = await client.run<UnpackedFile[][]>(`unpacking ${refs[0].name}`, plan, placements);
  async function stored({ fileName, ref, ...rest }: UnpackedFile): Promise<SeekableFile> {
    const { path, size, modified } = (await hdfs.stat(posix.join(folder, fileName))) as FileStatus;
    return { ...rest, ref: { ...ref, fs: hdfs.spec, path, size, modified } };
  }
  return inParallel(reports.flat(), (files) => inParallel(files, stored));
}

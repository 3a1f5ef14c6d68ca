import type { RunnerOptions } from "../../engine/options.ts";
import { PACKAGE_ENTRY } from "../../engine/package-files.ts";
import type { ProgramSpec, Schedule } from "../../engine/program.ts";
import type { Work } from "../../engine/runner.ts";
import type { Slice } from "../../engine/stage-loop.ts";
import { clamp, MB, parseSize } from "../../errors/sizes.ts";
import type { ByteRange } from "../../format/file-format.ts";
import { bytesIn, SplitList, wholeFile, withFollowers } from "../../format/splits.ts";
import { type FileRef, fileRefsIn, type StoredFile } from "../../fs/file-ref.ts";
import { fromSpec } from "../../fs/hdfs/webhdfs.ts";
import { inParallel } from "../../fs/in-parallel.ts";
import type { WorkPlan } from "./container-spec.ts";
import type { MapTaskPlacement } from "./hadoop/split-files.ts";
import { isInHdfs, type JobClient } from "./job-client.ts";
import { alignSlices, type Gap, type RowStartScan } from "./row-starts.ts";
import { rangesOf, slicePartitions, sliceSplits } from "./slices.ts";

/** An HDFS block, by default. */
const DEFAULT_MAP_BYTES = 128 * MB;
/** The most bytes that the client reads from HDFS to find row starts. Beyond that, a separate job is faster. */
const CLIENT_SCAN_SETTING = "mrjoin.client.scan.size";
const DEFAULT_CLIENT_SCAN_BYTES = 128 * MB;
const MAPS_PER_SHARED_REDUCER = 2;

/** Uploads the files that containers need, and divides the tasks among the containers. */
export async function planJob(
  client: JobClient,
  work: Work,
  spec: ProgramSpec,
  options: RunnerOptions,
  signal?: AbortSignal,
): Promise<{ plan: WorkPlan; placements: MapTaskPlacement[] }> {
  const { schedule, resources, output } = work;
  const { files, recordLimit } = schedule;
  const totalBytes = bytesIn(files.map(wholeFile).flatMap(withFollowers));
  const maps = sliceSplits(
    new SplitList(schedule),
    totalBytes,
    parseSize(options.mapSize ?? DEFAULT_MAP_BYTES, "--map-size"),
  );
  const sent = await shareRefs(client, { schedule, spec, sideFiles: work.sideFiles ?? {} });

  const clientBytes = parseSize(
    options.hadoop?.[CLIENT_SCAN_SETTING] ?? DEFAULT_CLIENT_SCAN_BYTES,
    CLIENT_SCAN_SETTING,
  );
  async function scanGaps(gaps: Gap[]): Promise<Map<Gap, RowStartScan>> {
    const remote = gaps.filter(({ file }) => isInHdfs(file.ref));
    if (bytesIn(remote) <= clientBytes) return new Map();
    const ranges = remote.map(({ file, start, end }) => ({ file: files.indexOf(file), start, end }));
    const plan = { kind: "scan", files: sent.schedule.files, recordLimit, ranges } as const;
    const placements = await inParallel(remote, (gap) => placementOf([gap]));
    const { reports } = await client.run<RowStartScan>(`${work.name}: finding rows`, plan, placements);
    return new Map(remote.map((gap, index) => [gap, reports[index]]));
  }
  await alignSlices(maps, schedule, scanGaps, signal);

  const splitsInHdfs = new SplitList(sent.schedule);
  const shared = "shared" in output ? Object.entries(output.shared) : undefined;
  return {
    plan: {
      kind: "work",
      ...sent,
      clientEntry: PACKAGE_ENTRY.href,
      resources: { ...resources, kernelLimit: resources.memory },
      maps,
      reduces: sliceReduceStage(schedule, maps.length),
      sharedHeaders: shared && Object.fromEntries(shared.map(([name, { parts }]) => [name, parts?.header ?? ""])),
    },
    placements: await inParallel(maps, (slice) => placementOf(rangesOf(splitsInHdfs, slice))),
  };
}

function sliceReduceStage({ stages: [stage] }: Schedule, maps: number): Slice[] {
  if (!stage || stage.placement === "client") return [];
  const shared = clamp(Math.ceil(maps / MAPS_PER_SHARED_REDUCER), 1, stage.tasks);
  return slicePartitions(stage.tasks, stage.placement === "container-each" ? stage.tasks : shared);
}

/** A copy of `value` in which every file reference points to HDFS. Other files are uploaded. */
async function shareRefs<T>(client: JobClient, value: T): Promise<T> {
  const shared = new Map<unknown, StoredFile>(
    await inParallel(fileRefsIn(value), async (ref) => [ref, await client.share(ref)] as const),
  );
  return JSON.parse(JSON.stringify(value, (_key, item) => shared.get(item) ?? item));
}

/** Asks for a node that holds the middle of the first range. */
export async function placementOf(ranges: (ByteRange & { file: { ref: FileRef } })[]): Promise<MapTaskPlacement> {
  const [{ file, start, end }] = ranges;
  const { fs, path } = file.ref as StoredFile;
  const hosts = end > start ? await fromSpec(fs).hostsOf(path, Math.floor((start + end) / 2)) : [];
  return { hosts, bytes: bytesIn(ranges) };
}

import { statSync } from "node:fs";
import { type ProgramSpec, scheduleIn } from "../../engine/program.ts";
import type { RunnerOptions, Work } from "../../engine/runner.ts";
import { attempt } from "../../errors/errors.ts";
import { clamp, MB, parseSize } from "../../errors/sizes.ts";
import { bytesIn, type Cut, Cuts, wholeCut, withFollowers } from "../../format/splits.ts";
import type { HdfsRef } from "../../fs/hdfs/hdfs-ref.ts";
import { WebHdfs } from "../../fs/hdfs/webhdfs.ts";
import { inParallel } from "../../fs/in-parallel.ts";
import { type FileRef, fileRefsIn, refTo } from "../../fs/source.ts";
import type { Slice } from "../local/task-thread.ts";
import { alignSlices, type Gap } from "./align.ts";
import type { WorkOrder } from "./container-spec.ts";
import type { MapTaskPlacement } from "./hadoop/split-files.ts";
import { HOME } from "./payload.ts";
import type { Survey } from "./row-starts.ts";
import type { Session } from "./session.ts";
import { rangesOf, sliceCuts, slicePartitions } from "./slices.ts";

/** An HDFS block, by default. */
const DEFAULT_MAP_BYTES = 128 * MB;
/** How much of HDFS the client reads to find row starts. Beyond that, a job finds them sooner. */
const CLIENT_SCAN_SETTING = "mrjoin.client.scan.size";
const DEFAULT_CLIENT_SCAN_BYTES = 128 * MB;
const MAPS_PER_JOIN_REDUCER = 2;

/** Puts every file within the containers' reach, and shares the tasks out among them. */
export async function planJob(
  session: Session,
  work: Work,
  spec: ProgramSpec,
  options: RunnerOptions,
  signal?: AbortSignal,
): Promise<{ order: WorkOrder; placements: MapTaskPlacement[] }> {
  const { name, files, splitBytes, recordLimit, resources } = work;
  const cuts = new Cuts(files, splitBytes);
  const totalBytes = bytesIn(files.map(wholeCut).flatMap(withFollowers));
  const maps = sliceCuts(cuts, totalBytes, parseSize(options.mapSize ?? DEFAULT_MAP_BYTES, "--map-size"));
  const sideFiles = Object.fromEntries(
    Object.entries(work.sideFiles ?? {}).map(([path, local]) => [path, localRef(local)]),
  );
  const sent = await shareRefs(session, {
    schedule: scheduleIn(work),
    spec,
    sideFiles,
  });

  const survey = async (gaps: Gap[]): Promise<Survey[]> => {
    const ranges = gaps.map(({ file, start, end }) => ({ file: files.indexOf(file), start, end }));
    const order = { kind: "survey", files: sent.schedule.files, recordLimit, ranges } as const;
    const placements = await inParallel(gaps, (gap) => placementOf([gap]));
    return (await session.run<Survey>(`${name}: finding rows`, order, placements)).reports;
  };
  const clientBytes = parseSize(
    options.hadoop?.[CLIENT_SCAN_SETTING] ?? DEFAULT_CLIENT_SCAN_BYTES,
    CLIENT_SCAN_SETTING,
  );
  await alignSlices(maps, cuts, work, { clientBytes, survey }, signal);

  const cutsInHdfs = new Cuts(sent.schedule.files, splitBytes);
  return {
    order: {
      kind: "work",
      ...sent,
      sideFiles: sent.sideFiles as Record<string, HdfsRef>,
      home: HOME,
      resources: { ...resources, threads: 1, kernelLimit: resources.memory },
      maps,
      reduces: sliceReduceStage(work, maps.length),
    },
    placements: await inParallel(maps, (slice) => placementOf(rangesOf(cutsInHdfs, slice))),
  };
}

function sliceReduceStage({ stages: [stage], resources }: Work, maps: number): Slice[] {
  if (!stage || stage.isLight) return [];
  const { partitions } = stage;
  // A user's job has the reducers that it asks for. The join's many partitions are sized for a cache, not a container.
  const reducers = resources.heapBytes ? partitions : clamp(Math.ceil(maps / MAPS_PER_JOIN_REDUCER), 1, partitions);
  return slicePartitions(partitions, reducers);
}

function localRef(path: string): FileRef {
  return refTo(
    path,
    attempt(`read ${path}`, () => statSync(path)),
  );
}

/** A copy of `value` in which every file is one in HDFS. */
async function shareRefs<T>(session: Session, value: T): Promise<T> {
  const shared = new Map<unknown, HdfsRef>(
    await inParallel(fileRefsIn(value), async (ref) => [ref, await session.share(ref)] as const),
  );
  return JSON.parse(JSON.stringify(value, (_key, item) => shared.get(item) ?? item));
}

/** Asks for a node that holds the middle of the first range. */
async function placementOf(ranges: Cut[]): Promise<MapTaskPlacement> {
  const [{ file, start, end }] = ranges;
  const { hdfs } = file.ref as HdfsRef;
  const hosts = end > start ? await WebHdfs.at(hdfs).hostsOf(hdfs.path, Math.floor((start + end) / 2)) : [];
  return { hosts, bytes: bytesIn(ranges) };
}

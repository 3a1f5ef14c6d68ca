// What the client sends to a job's containers, and where they write their results.

import type { ProgramSpec, Schedule } from "../../engine/program.ts";
import type { Resources } from "../../engine/runner.ts";
import type { Slice } from "../../engine/stage-loop.ts";
import type { ByteRange, InputFile } from "../../format/file-format.ts";
import type { UnpackRequest } from "../../format/input-opener.ts";
import type { RecordLimit } from "../../format/read-buffers.ts";
import type { SeekableFile } from "../../format/seekable-file.ts";
import type { FileRef, StoredFile } from "../../fs/file-ref.ts";
import type { HdfsAccess } from "../../fs/hdfs/cluster-address.ts";

/** Run a slice of the work's tasks on the embedded engine. The report is its metrics. */
export interface WorkPlan {
  kind: "work";
  schedule: Schedule;
  spec: ProgramSpec;
  /** The URL of the client's copy of this package, which a job's code imports. */
  clientEntry: string;
  resources: Resources;
  /** By their paths in the container. */
  sideFiles: Record<string, FileRef>;
  /** By Hadoop's task numbers. Without `rowStart`, a map slice starts at the first row that its reader guesses. */
  maps: Slice[];
  /** Slices of the first later stage, or none if that runs on the client. */
  reduces: Slice[];
  /** If tasks write to shared outputs: the header of each container's part file, by output name. */
  sharedHeaders?: Record<string, string>;
}

/** Scan one range for row starts. The report is a `RowStartScan`. */
interface ScanPlan {
  kind: "scan";
  files: InputFile[];
  recordLimit: RecordLimit;
  ranges: (ByteRange & { file: number })[];
}

/** Unpack one group of files. The report lists the `UnpackedFile`s of each. */
export interface UnpackPlan extends Pick<UnpackRequest, "options" | "recordLimit"> {
  kind: "unpack";
  groups: StoredFile[][];
}

export interface UnpackedFile extends Pick<SeekableFile, "encoding" | "format"> {
  /** In the job's output folder. */
  fileName: string;
  ref: Pick<FileRef, "name" | "otherSheets" | "subfolders">;
}

/** Check that the engine starts. The report is a string with the Node version, the platform and the host. */
interface CheckPlan {
  kind: "check";
}

export type ContainerPlan = WorkPlan | ScanPlan | UnpackPlan | CheckPlan;

export interface ContainerSpec {
  plan: ContainerPlan;
  hdfs: HdfsAccess;
  /** The memory limit of the Node process, in bytes. */
  memory: number;
}

/** The file that holds the `ContainerSpec`, next to the container's copy of this package. */
export const SPEC_FILE = "container-spec.json";

/** The subfolder of a job's output for reports and runs that the client reads. It is committed with the part files. */
export const CLIENT_FOLDER = "notes";
/** The prefix of each container's JSON report in that folder. */
export const REPORT = "report";

/** The prefix of the files in that folder that hold the runs for a client stage. */
export function runsName(stage: number): string {
  return `runs${stage}`;
}

/** The indexes in the schedule of the stages that run on the client. */
export function clientStages({ schedule, reduces }: WorkPlan): number[] {
  return [...schedule.stages.keys()].slice(reduces.length > 0 ? 1 : 0);
}

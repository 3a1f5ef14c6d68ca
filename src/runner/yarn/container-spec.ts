// What the client tells a job's containers, and where they leave their answers.

import type { ProgramSpec, Schedule } from "../../engine/program.ts";
import type { Resources } from "../../engine/runner.ts";
import type { Slice } from "../../engine/stage-loop.ts";
import type { ByteRange, InputFile } from "../../format/file-format.ts";
import type { RecordLimit } from "../../format/read-buffers.ts";
import type { FileRef } from "../../fs/file-ref.ts";
import type { HdfsAccess } from "../../fs/hdfs/cluster-address.ts";

/** Run a slice of the work's tasks on the embedded engine. The report is its metrics. */
export interface WorkOrder {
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
  /** If tasks share their outputs: those, with what a container's part of each starts with. */
  sharedHeaders?: Record<string, string>;
}

/** Survey one range for row starts. The report is a survey. */
interface SurveyOrder {
  kind: "survey";
  files: InputFile[];
  recordLimit: RecordLimit;
  ranges: (ByteRange & { file: number })[];
}

/** Start the engine and say on what. The report is text. */
interface CheckOrder {
  kind: "check";
}

export type Order = WorkOrder | SurveyOrder | CheckOrder;

export interface ContainerSpec {
  order: Order;
  hdfs: HdfsAccess;
  /** Of the Node process, in bytes. */
  memory: number;
}

/** The file in which a container finds that, beside its copy of this package. */
export const SPEC_FILE = "container-spec.json";

/** A folder among a job's output files. Its files are named like part files, and are committed with them. */
export const NOTES = "notes";
/** Each container's JSON. */
export const REPORT = "report";

/** Runs for a stage that the client runs. */
export function runsName(stage: number): string {
  return `runs${stage}`;
}

/** The stages that no container runs, by their places in the schedule. */
export function clientStages({ schedule, reduces }: WorkOrder): number[] {
  return [...schedule.stages.keys()].slice(reduces.length > 0 ? 1 : 0);
}

import {
  type LastSeen,
  MAP_STAGE,
  type Program,
  REDUCE_STAGE,
  type Schedule,
  type Stage,
  type StagePlan,
  type Workspace,
} from "../../engine/program.ts";
import { JobError } from "../../errors/errors.ts";
import type { InputFile } from "../../format/file-format.ts";
import { openReader } from "../../format/formats.ts";
import { ReadBuffers, type RecordLimit } from "../../format/read-buffers.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { DataInput } from "../../writable/data-input.ts";
import { outputCodecs, partExtensions } from "../api/output-codecs.ts";
import { describe } from "../shuffle/codec.ts";
import { RECORDS, Shuffle } from "../shuffle/shuffle.ts";
import { GROUPS, GroupCheckStage } from "./group-check.ts";
import { MapStage } from "./map-stage.ts";
import { ReduceStage } from "./reduce-stage.ts";
import type { TaskJob } from "./task-context.ts";

const GROUP_CHECK_STAGE = "verify";
/** Covers the regions of the sort buffer and of the GroupRecorder. A task touches only a part of them. */
const KERNEL_BYTES_PER_SORT_BYTE = 3.5;

/** A user's job, adapted from a record at a time to the engine's batches and runs. */
export class JobProgram implements Program {
  /** Undefined in a map-only job. */
  private readonly shuffle?: Shuffle;
  private readonly job: TaskJob;

  constructor(job: TaskJob) {
    this.job = job;
    if (job.reducers > 0) this.shuffle = new Shuffle(job.definition, job.reducers);
  }

  scheduleFor(files: InputFile[], splitBytes: number, recordLimit: RecordLimit): Schedule {
    const { shuffle, job } = this;
    const stages: StagePlan[] = [];
    if (shuffle)
      stages.push({ name: REDUCE_STAGE, tasks: job.reducers, channels: [RECORDS], placement: "container-each" });
    if (shuffle?.checksGroups) stages.push({ name: GROUP_CHECK_STAGE, tasks: 1, channels: [GROUPS] });
    const kernelBytes = shuffle ? KERNEL_BYTES_PER_SORT_BYTE * job.sortBytes : 0;
    const codecs = outputCodecs(job.definition, job.conf);
    const extensions = partExtensions(job.definition);
    return { files, splitBytes, recordLimit, kernelBytes, stages, codecs, extensions, isProfiled: job.isProfiled };
  }

  stage(name: string, workspace: Workspace): Stage {
    const { job, shuffle } = this;
    if (name === MAP_STAGE || !shuffle) return new MapStage(job, shuffle, workspace);
    return new (name === REDUCE_STAGE ? ReduceStage : GroupCheckStage)(job, shuffle, workspace);
  }

  async outOfMemory({ file, offset, key }: LastSeen): Promise<Error> {
    const { inputs, mapper, reducer } = this.job.definition;
    const problem = "ran out of heap memory; have it keep less";
    if (file) {
      using reader = await openReader(file, new ReadBuffers(new Kernel(), { bytes: 0, option: "" }));
      const line = offset === undefined ? "" : `:${await reader.lineAt(offset)}`;
      return new JobError(
        `${file.ref.name}${line}: ${(inputs[file.input].mapper ?? mapper).name} ${problem}, or raise --memory`,
      );
    }
    const place = key ? `key ${this.describeKey(Buffer.from(key))}: ` : "";
    return new JobError(
      `${place}${reducer.name} ${problem} (a secondary sort streams a group's values), or raise --memory`,
    );
  }

  private describeKey(bytes: Buffer): string {
    try {
      return describe(this.shuffle?.keys.read(new DataInput(bytes)));
    } catch {
      // LastPosition keeps only the start of a long key, which may not deserialise.
      return describe(bytes.toString());
    }
  }
}

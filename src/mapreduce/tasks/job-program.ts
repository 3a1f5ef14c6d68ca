import {
  type LastSeen,
  MAP_STAGE,
  type Program,
  REDUCE_STAGE,
  type Stage,
  type ReduceStage as StagePlan,
  type Workspace,
} from "../../engine/program.ts";
import { JobError } from "../../errors/errors.ts";
import { lineAt } from "../../format/text/line-counter.ts";
import { withSource } from "../../fs/source.ts";
import { DataInput } from "../../writable/data-input.ts";
import { describe } from "../shuffle/codec.ts";
import { RECORDS, Shuffle } from "../shuffle/shuffle.ts";
import { AuditStage, GROUPS } from "./group-check.ts";
import { MapStage } from "./map-stage.ts";
import { ReduceStage } from "./reduce-stage.ts";
import type { RecordJob } from "./task-context.ts";

const AUDIT_STAGE = "audit";
/** The regions of a sort buffer and of a ledger, of which a task touches only a part. */
const KERNEL_BYTES_PER_SORT_BYTE = 3.5;

/** A user's job, adapted from a record at a time to the engine's batches and runs. */
export class JobProgram implements Program {
  /** Undefined in a map-only job. */
  private readonly shuffle?: Shuffle;
  private readonly job: RecordJob;

  constructor(job: RecordJob) {
    this.job = job;
    if (job.reducers > 0) this.shuffle = new Shuffle(job.definition, job.reducers);
  }

  get kernelBytes(): number {
    return this.shuffle ? KERNEL_BYTES_PER_SORT_BYTE * this.job.sortBytes : 0;
  }

  get stages(): StagePlan[] {
    const reduce = { name: REDUCE_STAGE, partitions: this.job.reducers, channels: [RECORDS] };
    const audit = { name: AUDIT_STAGE, partitions: 1, channels: [GROUPS] };
    if (!this.shuffle) return [];
    return this.shuffle.needsAudit ? [reduce, audit] : [reduce];
  }

  stage(name: string, workspace: Workspace): Stage {
    const { job, shuffle } = this;
    if (name === MAP_STAGE || !shuffle) return new MapStage(job, shuffle, workspace);
    return new (name === REDUCE_STAGE ? ReduceStage : AuditStage)(job, shuffle, workspace);
  }

  async outOfMemory({ file, offset, key }: LastSeen): Promise<Error> {
    const { inputs, mapper, reducer } = this.job.definition;
    const problem = "ran out of heap memory; have it keep less";
    if (file) {
      const line = offset === undefined ? "" : `:${await withSource(file.ref, (source) => lineAt(source, offset))}`;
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
      // The trail holds only the start of a long key.
      return describe(bytes.toString());
    }
  }
}

import { TaskCounter } from "../../engine/metrics/counters.ts";
import type { Workspace } from "../../engine/program.ts";
import { describeArgument } from "../../errors/arguments.ts";
import { JobError } from "../../errors/errors.ts";
import type { Class, Writable } from "../../writable/writable.ts";
import { checkMethods, PARTITIONER } from "../api/check-methods.ts";
import { HashPartitioner, type Partitioner } from "../api/partitioner.ts";
import { describe } from "../shuffle/codec.ts";
import { EntryCursor } from "../shuffle/entry-cursor.ts";
import { RECORDS, type Shuffle, spillTo } from "../shuffle/shuffle.ts";
import { SortBuffer } from "../shuffle/sort-buffer.ts";
import { CombinerRun } from "./combiner.ts";
import type { OutputCollector, TaskJob, TaskScope } from "./task-context.ts";

function wrongClass(role: "Key" | "Value", item: unknown, expected: Class<unknown>): JobError {
  const isPrimitive = !(item instanceof Object) && item != null;
  const found = isPrimitive ? `the ${typeof item} ${describe(item)}` : describeArgument(item);
  const remedy = `write one of class ${expected.name}, or name the right class with setMapOutput${role}Class()`;
  return new JobError(`it wrote ${found} as a ${role.toLowerCase()}; ${remedy}`);
}

/** Passes mappers' records through the partitioner and the combiner into sorted runs. Each thread has one. */
export class MapOutput implements OutputCollector {
  /** The current task's scope, which its combiner shares. */
  scope!: TaskScope;
  /** Records that mappers wrote. */
  records = 0;
  /** The partition of the last record written. */
  partition = 0;
  private readonly buffer: SortBuffer;
  private readonly partitioner: Partitioner<unknown, unknown>;
  private readonly partitionsRecords: boolean;
  private readonly job: TaskJob;
  private readonly shuffle: Shuffle;
  private readonly workspace: Workspace;

  constructor(job: TaskJob, shuffle: Shuffle, workspace: Workspace) {
    this.job = job;
    this.shuffle = shuffle;
    this.workspace = workspace;
    const { definition, sortBytes, reducers, isTraced } = job;
    this.partitioner = new (definition.partitioner ?? (HashPartitioner as Class<Partitioner<unknown, unknown>>))();
    checkMethods(this.partitioner, PARTITIONER);
    // The default partitioner gives equal built-in keys the same partition, so it is called once per distinct key.
    const byKeyAlone = reducers > 1 && !definition.partitioner && shuffle.keys.ordered && !isTraced;
    this.partitionsRecords = reducers > 1 && !byKeyAlone;
    const partitionOf = byKeyAlone
      ? (key: Writable) => this.partitioner.getPartition(key, undefined, reducers)
      : undefined;
    this.buffer = new SortBuffer(workspace.kernel, sortBytes, shuffle.sort, shuffle.values, reducers, partitionOf);
  }

  write(key: unknown, value: unknown): void {
    this.partition = this.add(key as Writable, value as Writable);
    this.records++;
    if (this.buffer.fullness < 1) return;
    this.combine();
    // While the combiner keeps the buffer small, nothing needs the disk.
    if (this.buffer.fullness >= 1 / 2) this.spill();
  }

  /** Ends a task's output. */
  close(): void {
    if (this.buffer.records === 0) return;
    this.combine();
    this.spill();
  }

  /** Returns the partition. */
  private add(key: Writable, value: Writable): number {
    const { keys, values } = this.shuffle;
    // A subclass would come back as its base class, so it is refused too, as in Hadoop.
    if (key?.constructor !== keys.type) throw wrongClass("Key", key, keys.type);
    if (value?.constructor !== values.type) throw wrongClass("Value", value, values.type);
    const partition = this.partitionsRecords ? this.partitionOf(key, value) : 0;
    this.buffer.add(key, value, partition);
    return partition;
  }

  private partitionOf(key: Writable, value: Writable): number {
    const { reducers } = this.job;
    const partition = this.partitioner.getPartition(key, value, reducers);
    if (partition >>> 0 === partition && partition < reducers) return partition >>> 0;
    const hint = partition < 0 ? "; a hash can be negative, so use (hash & 0x7fffffff) % numPartitions" : "";
    const problem = `${this.partitioner.constructor.name} gave partition ${partition} for the key ${describe(key)}`;
    throw new JobError(`${problem}, which is not a whole number from 0 to ${reducers - 1}${hint}`);
  }

  /** Replaces the buffer's records with what the combiner makes of them. */
  private combine(): void {
    const { combiner: Combiner } = this.job.definition;
    if (!Combiner) return;
    const { kernel } = this.workspace;
    const { address, size } = this.buffer.drain(false);
    const readSpill = (_file: number, into: Uint8Array, at: number): void => into.set(kernel.view(at, into.length));
    const openEntries = (): EntryCursor =>
      new EntryCursor({ file: 0, start: address, end: address + size }, { readSpill });
    const given = new CombinerRun(this.shuffle, openEntries).run(Combiner, this.scope, (key, value) =>
      this.add(key, value),
    );
    this.count(TaskCounter.COMBINE_INPUT_RECORDS, given);
    this.count(TaskCounter.COMBINE_OUTPUT_RECORDS, this.buffer.records);
  }

  private spill(): void {
    this.count(TaskCounter.SPILLED_RECORDS, spillTo(this.workspace, RECORDS, this.buffer));
    this.count(TaskCounter.SPILLS, 1);
  }

  private count(counter: TaskCounter, amount: number): void {
    this.workspace.metrics.counters.findCounter(counter).increment(amount);
  }
}

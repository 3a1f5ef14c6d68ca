// Logs the keys of unmatched rows, for the stage that counts them exactly.

import { KeyLog } from "#kernel-binary";
import type { Workspace } from "../../engine/program.ts";
import { clamp } from "../../errors/sizes.ts";
import { LONGEST_REPORTED_KEY } from "../../kernel/join-layout.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";
import { SIDE_NAMES } from "../options.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { OUTPUT_HEADROOM, OutputBuffer } from "./output-buffer.ts";
import type { PartitionWriter } from "./partition-writer.ts";
import { keyOffsetOf } from "./record-buffer.ts";

const KEY_OFFSET = keyOffsetOf([]);
const LONGEST_RECORD = KEY_OFFSET + KEY_BYTES + LONGEST_REPORTED_KEY;
/** The values of single columns are counted for this many of a key's columns. */
const MOST_PARTS = 8;
/** A side's logs take this fraction of the size of a run. */
const RUN_PART = 1 / 8;
/** There are this many partitions of the logs for each of the input, so that their tables fit in the cache. */
const PARTITIONS_PER_PARTITION = 2;
const MOST_PARTITIONS = 64;

/** The channel of a side's whole keys, and then one for each column of a key that has several. */
export function logChannels({ sides }: JoinPlan, side: number): string[] {
  const { keys } = sides[side];
  const name = `unmatched ${SIDE_NAMES[side]} keys`;
  return [name, ...keys.slice(0, keys.length > 1 ? MOST_PARTS : 0).map((_, part) => `${name}, part ${part}`)];
}

export function logPartitions({ loggedSides = [], sides, sizes }: JoinPlan): number {
  const bytes = loggedSides.reduce((total, side) => total + sides[side].bytes, 0);
  return clamp(Math.floor((PARTITIONS_PER_PARTITION * bytes) / sizes.partition), 1, MOST_PARTITIONS);
}

/** The kernel memory that a thread's KeyLogs take. */
export function logBytes({ loggedSides = [], sizes }: JoinPlan): number {
  return Math.ceil(loggedSides.length * sizes.run * RUN_PART * (1 + OUTPUT_HEADROOM));
}

export class KeyLogs {
  /** By side, the address of its first KeyLog, or 0. */
  readonly addresses = [0, 0];
  private readonly logs: { side: number; channel: string; buffer: OutputBuffer }[] = [];
  private readonly partitions: number;
  private readonly workspace: Workspace;
  private readonly partitioner: PartitionWriter;

  constructor(plan: JoinPlan, workspace: Workspace, partitioner: PartitionWriter) {
    const { kernel } = workspace;
    this.workspace = workspace;
    this.partitioner = partitioner;
    this.partitions = logPartitions(plan);
    for (const side of plan.loggedSides ?? []) {
      const channels = logChannels(plan, side);
      for (const channel of channels.toReversed()) {
        const buffer = new OutputBuffer(kernel, Math.ceil((plan.sizes.run * RUN_PART) / channels.length));
        buffer.allowRow(LONGEST_RECORD);
        this.logs.push({ side, channel, buffer });
        const log = kernel.create(KeyLog, { output: buffer.cursor.address, next: this.addresses[side] });
        this.addresses[side] = log.address;
      }
    }
  }

  /** Makes room for a side's records without pieces, for a loop that cannot stop when a log is full. */
  allow(side: number, records: number, bytes: number): void {
    for (const log of this.logs) if (log.side === side) log.buffer.allowRow(Math.min(bytes, records * LONGEST_RECORD));
  }

  flushFull(): void {
    for (const { channel, buffer } of this.logs) if (buffer.isFull) this.send(channel, buffer);
  }

  /** Call it at the end of a stage. */
  flush(): void {
    for (const { channel, buffer } of this.logs) if (buffer.used > 0) this.send(channel, buffer);
  }

  private send(channel: string, buffer: OutputBuffer): void {
    const { workspace, partitioner, partitions } = this;
    const { start, end } = buffer.take();
    workspace.send(channel, partitioner.write(workspace.spill, start, end, KEY_OFFSET, partitions));
  }
}

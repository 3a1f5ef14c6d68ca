// A hash table of sampled keys. It uses the kernel, so keys are compared exactly as in the join itself.

import { Entry, HashTable } from "#kernel-binary";
import { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { KB, MB } from "../../errors/sizes.ts";
import { csvInMemory } from "../../format/csv/csv-in-memory.ts";
import { csvLine } from "../../format/csv/csv-line.ts";
import type { RowReader } from "../../format/file-format.ts";
import { ReadBuffers } from "../../format/read-buffers.ts";
import * as J from "../../kernel/join-layout.ts";
import { Kernel, Region, randomSeed } from "../../kernel/kernel.ts";
import { indexBytes, slotsFor } from "../exec/joiner.ts";
import { KEY_STATS_BYTES, KeyStats } from "../exec/key-stats.ts";
import { Packer } from "../exec/packer.ts";
import { keyOffsetOf, RecordBuffer } from "../exec/record-buffer.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { noOutputRules } from "../plan/row-rules.ts";
import { readSample, sampleSide } from "../plan/sampling.ts";
import type { SideFile } from "../plan/side.ts";

const LARGEST_BUFFER = 2 * MB;
/** A sample ends at a longer row, which may only be a misread quote. That keeps its memory small. */
const RECORD_LIMIT = { bytes: 64 * KB, option: "--max-record" };
const KEY_OFFSET = keyOffsetOf([]);

export type KeyRules = Pick<JoinPlan, "keyRules" | "nulls">;

/** How much of a side was read: the fraction of its bytes, and the number of rows. */
export interface Coverage {
  part: number;
  rows: number;
}

export class KeyTable {
  readonly readBuffers: ReadBuffers;
  private readonly kernel: Kernel;
  private readonly tableBuffer: RecordBuffer;
  private readonly streamBuffer: RecordBuffer;
  private readonly index: Region;
  private readonly keyStats: KeyStats;
  private readonly table: HashTable;
  private rules: KeyRules;
  private size = 0;
  private readonly plan: JoinPlan;

  constructor(plan: JoinPlan) {
    this.plan = plan;
    // Size the buffers to the input: growing them is slow, and so is a large allocation.
    const bytes = Math.min(LARGEST_BUFFER, 64 * KB + 16 * (plan.sides[J.LEFT].bytes + plan.sides[J.RIGHT].bytes));
    this.kernel = new Kernel(3 * bytes + KEY_STATS_BYTES);
    this.readBuffers = new ReadBuffers(this.kernel, RECORD_LIMIT);
    this.tableBuffer = new RecordBuffer(this.kernel, bytes);
    this.streamBuffer = new RecordBuffer(this.kernel, bytes);
    this.index = new Region(this.kernel, bytes);
    this.keyStats = new KeyStats(this.kernel);
    this.table = this.kernel.create(HashTable, { keyOffset: KEY_OFFSET, seed: randomSeed() });
    this.rules = plan;
  }

  /** Builds the table from `keys`. Later probes are compared under `rules`. */
  async buildFromKeys(keys: string[][], rules: KeyRules): Promise<void> {
    this.rules = rules;
    this.tableBuffer.used = 0;
    await this.packKeys(keys, this.tableBuffer);
    this.build();
  }

  /** Builds the table from a sample of a side. */
  async buildFromSide(side: number, budget: number): Promise<Coverage> {
    this.tableBuffer.used = 0;
    const coverage = await this.packSide(side, budget, this.tableBuffer, () => {});
    this.build();
    return coverage;
  }

  async probeWithKeys(keys: string[][]): Promise<void> {
    await this.packKeys(keys, this.streamBuffer);
    this.probe();
  }

  probeWithSide(side: number, budget: number): Promise<Coverage> {
    return this.packSide(side, budget, this.streamBuffer, () => this.probe());
  }

  probeWithItself(): void {
    this.kernel.loops.countHits(this.table.address, this.tableBuffer.address, this.tableBuffer.end, KEY_OFFSET);
  }

  /** For each row of the table, how many have probed for its key. */
  hits(): Int32Array {
    const hits = this.hitWords().slice();
    const { words } = this.kernel;
    for (let row = 0; row < this.size; row++) {
      const next = hits[row] && words[(this.index.address + row * Entry.BYTES + Entry.OFFSETS.next) / 4];
      if (next) hits[(next - this.index.address) / Entry.BYTES] = hits[row];
    }
    return hits;
  }

  /** The pairs that the hits make, and the keys that make most, as a join would report them. Clears the hits. */
  takePairs(): TaskMetrics {
    const metrics = new TaskMetrics();
    this.keyStats.countPairs(J.LEFT, this.table);
    this.keyStats.report(metrics);
    this.hitWords().fill(0);
    return metrics;
  }

  private hitWords(): Int32Array {
    const first = this.kernel.loops.hitsOf(this.table.address) / 4;
    return this.kernel.words.subarray(first, first + this.size);
  }

  private build(): void {
    const { start, end, count } = this.tableBuffer.fit();
    this.size = count;
    this.index.ensure(indexBytes(count));
    this.kernel.loops.buildTable(this.table.address, start, end, this.index.address, slotsFor(count));
  }

  private probe(): void {
    this.kernel.loops.countHits(this.table.address, this.streamBuffer.address, this.streamBuffer.end, KEY_OFFSET);
    this.streamBuffer.used = 0;
  }

  private packer(sides: { keys: number[] }[]): Packer {
    const { keyRules, nulls } = this.rules;
    return new Packer({ keyRules, nulls, sides, rules: noOutputRules([[], []]) }, this.kernel);
  }

  private async packSide(side: number, budget: number, into: RecordBuffer, afterBatch: () => void): Promise<Coverage> {
    const packer = this.packer(this.plan.sides);
    let rows = 0;
    const pack = (file: SideFile, reader: RowReader): void => {
      rows += reader.rows;
      packer.pack(file, reader, into);
      afterBatch();
    };
    const part = await sampleSide(this.readBuffers, this.plan.sides[side], budget, pack, this.plan.sides[side].keys);
    return { part, rows };
  }

  /** Packs keys by writing them as a CSV file in memory and reading that. */
  private async packKeys(keys: string[][], into: RecordBuffer): Promise<void> {
    if (keys.length === 0) return;
    const bytes = Buffer.from(keys.map((key) => `${csvLine(key, ",")}\n`).join(""));
    const file = { ...csvInMemory("keys", bytes, keys[0].length), origin: 0 };
    const packer = this.packer([{ keys: [...keys[0].keys()] }]);
    await readSample(this.readBuffers, file, 0, bytes.length, (reader) => packer.pack(file, reader, into));
  }
}

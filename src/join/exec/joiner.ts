import * as K from "#kernel-binary";
import type { Counters } from "../../engine/metrics/counters.ts";
import type { RowReader } from "../../format/file-format.ts";
import { separatorOf } from "../../format/row-encoding.ts";
import { HIT_BYTES, LEFT, RIGHT } from "../../kernel/join-layout.ts";
import { type Kernel, randomSeed } from "../../kernel/kernel.ts";
import { KEY_BYTES, ROW_ENDS, SPARE_SLOTS } from "../../kernel/layout.ts";
import { rowCounter } from "../account.ts";
import type { RowRules, Rule, Step } from "../plan/row-rules.ts";
import type { KeyLogs } from "./key-logs.ts";
import { KeyStats } from "./key-stats.ts";
import type { OutputBuffer } from "./output-buffer.ts";
import type { Outputs } from "./outputs.ts";
import { keyOffsetOf, type RecordBuffer, type Records } from "./record-buffer.ts";

const SLOTS_PER_ENTRY = 2;
/** What a record in a table takes beside its own bytes. */
export const TABLE_OVERHEAD = K.Entry.BYTES + HIT_BYTES + SLOTS_PER_ENTRY * K.Slot.BYTES;
/** Sorting takes two items for each record. */
export const SORT_OVERHEAD = 2 * K.Item.BYTES;
/** Extra bytes per output row: a record header if the row will be sorted, and the quotes of a lone empty field. */
const ROW_OVERHEAD = 4 + KEY_BYTES + 2;

const OUTCOMES = ["matched", "unmatched", "emptyKey"] as const;

export function slotsFor(records: number): number {
  return SLOTS_PER_ENTRY * records + SPARE_SLOTS;
}

/** The size of a table's index. */
export function indexBytes(records: number): number {
  return records * TABLE_OVERHEAD + SPARE_SLOTS * K.Slot.BYTES;
}

/** Whether the kernel's fast path can write the rule's rows. See `Join.pairsAreSimple` in kernel/join/join.ts. */
function isSimplePair({ keySteps, steps, encoding }: Rule): boolean {
  const [left, right] = steps;
  const isFirstPiece = (step: Step, side: number): boolean => step.side === side && step.piece === 0;
  return (
    keySteps.length === 0 &&
    steps.length === 2 &&
    isFirstPiece(left, LEFT) &&
    isFirstPiece(right, RIGHT) &&
    left.text === separatorOf(encoding) &&
    right.text === encoding.lineEnd
  );
}

/** Measures the pairs that probing records would make, without joining them. Dispose of it before any probe. */
interface PairMeter extends Disposable {
  /** The most bytes of pairs that one byte of probing rows can make. */
  mostPerByte: number;
  measure(records: RecordBuffer): number;
}

/** Joins records in kernel memory under one set of rules. Every strategy uses it. */
export class Joiner {
  readonly keyStats: KeyStats;
  private readonly join: K.Join;
  private readonly table: K.HashTable;
  private readonly sides: K.Side[];
  private tableRecords: Records = { start: 0, end: 0, count: 0, longest: 0 };
  /** For each rule: a row takes at most `copies` of the longest record, and `text` bytes besides. */
  private readonly rowBounds: { buffer: OutputBuffer; copies: number; text: number }[] = [];
  private longestAllowed = -1;
  private readonly kernel: Kernel;
  private readonly rules: RowRules;
  private readonly outputs: Outputs;
  private readonly counters?: Counters;
  private readonly keyLogs?: KeyLogs;

  /** Rows are counted in `counters`, and unmatched keys go to `keyLogs`, if given. */
  constructor(kernel: Kernel, rules: RowRules, outputs: Outputs, counters?: Counters, keyLogs?: KeyLogs) {
    this.kernel = kernel;
    this.rules = rules;
    this.outputs = outputs;
    this.counters = counters;
    this.keyLogs = keyLogs;
    this.keyStats = new KeyStats(kernel);
    this.table = kernel.create(K.HashTable, { seed: randomSeed() });
    this.join = kernel.create(K.Join, {
      table: this.table.address,
      pairRule: this.storeRules(rules.pair),
      pairsAreSimple: rules.pair.some(isSimplePair),
      onlyCounts: outputs.onlyCounts,
      sums: this.keyStats.sums.address,
    });
    this.sides = [LEFT, RIGHT].map((side) =>
      kernel.create(K.Side, {
        keyOffset: this.keyOffset(side),
        matchedRule: this.storeRules(rules.matched[side]),
        unmatchedRule: this.storeRules(rules.unmatched[side]),
        unmatchedSample: this.keyStats.unmatched[side].state.address,
        unmatchedLog: keyLogs?.addresses[side] ?? 0,
      }),
    );
    // This creates the counters, so that they are reported even if no row is joined.
    this.flushCounts();
  }

  get writesPairs(): boolean {
    return this.join.pairRule !== 0;
  }

  keyOffset(side: number): number {
    return keyOffsetOf(this.rules.pieces[side]);
  }

  /** Builds the table from `records` of `side`. `index` has room for `indexBytes`. */
  build(side: number, records: Records, index: number): void {
    this.tableRecords = records;
    this.join.buildSide = side;
    this.join.build = this.sides[side].address;
    this.join.probe = this.sides[1 - side].address;
    this.table.keyOffset = this.keyOffset(side);
    this.kernel.loops.buildTable(this.table.address, records.start, records.end, index, slotsFor(records.count));
  }

  /** Probes the table with records of the other side. Only the first pass counts them and writes the unmatched ones. */
  probe(records: Omit<Records, "count">, isFirstPass = true): Promise<void> {
    this.join.isFirstPass = isFirstPass;
    return this.runLoop(records, (at) => this.kernel.loops.probe(this.join.address, at, records.end));
  }

  /** Drops the reader's rows that have no partner, given their keys as `keys`. They are counted with the next probe. */
  dropUnmatched(reader: RowReader, keys: RecordBuffer): void {
    const rowSize = 4 * (ROW_ENDS + reader.layout.columns);
    this.keyLogs?.allow(1 - this.join.buildSide, reader.rows, keys.used);
    reader.rows = this.kernel.loops.dropUnmatched(this.join.address, keys.address, keys.end, reader.index, rowSize);
  }

  /** Counts the table's records, and writes its unmatched and semi-join rows. Call it when all probing is done. */
  finishTable(): Promise<void> {
    const records = this.tableRecords;
    return this.runLoop(records, (at) => this.kernel.loops.finishTable(this.join.address, at, records.end));
  }

  /**
   * Probes with `left` in key order, and finishes the table. `left` lies before the table's records in memory.
   * `items` has SORT_OVERHEAD bytes for each record of either.
   */
  async joinInOrder(left: Records, items: number): Promise<void> {
    const { loops } = this.kernel;
    const right = this.tableRecords;
    // The table's records need an order only if unmatched ones are written.
    const sortsTable = this.rules.unmatched[RIGHT].length > 0;
    let end = loops.listRecords(left.start, left.end, this.keyOffset(LEFT), items);
    if (sortsTable) end = loops.listRecords(right.start, right.end, this.keyOffset(RIGHT), end);
    loops.sortItems(items, (end - items) / K.Item.BYTES, end);
    this.join.isFirstPass = true;
    const loop = (at: number): number => loops.joinInOrder(this.join.address, left.start, right.start, at, end);
    await this.runLoop({ start: items, end, longest: left.longest }, loop);
    if (!sortsTable) await this.finishTable();
  }

  /** The table's hit counts, or undefined if no repeated key was probed for. */
  hits(): Int32Array | undefined {
    const first = this.table.hits / 4;
    return first ? this.kernel.words.subarray(first, first + this.tableRecords.count) : undefined;
  }

  addHits(theirs: number): void {
    this.kernel.loops.addHits(this.table.address, theirs);
  }

  /** Adds up the rows that the table's repeated keys made. Call it when all probing is done. */
  countRepeatedKeys(): void {
    const { join, table, kernel } = this;
    if (!table.hits) return;
    if (join.onlyCounts) kernel.loops.measureUnwritten(join.address);
    this.keyStats.countPairs(join.buildSide, table);
  }

  /** Records that the key of the table's first record has this many rows on the probe side, and on the build side. */
  countPairsOfKey(probes: number, partners: number): void {
    const key = this.tableRecords.start + this.table.keyOffset;
    this.keyStats.countPairsOfKey(this.join.buildSide, key, probes, partners);
  }

  /** Runs `match`, in which records find their partners but make no pairs. */
  async withoutPairs(match: () => Promise<void>): Promise<void> {
    const { pairRule } = this.join;
    this.join.pairRule = 0;
    await match();
    this.join.pairRule = pairRule;
  }

  /** The bytes that a side's records would add to the output if each had one partner. */
  measure(side: number, { start, end }: Records): number {
    return this.kernel.loops.measureRecords(this.join.pairRule, side, start, end);
  }

  /** No probing row is shorter than `shortestRow` bytes. */
  pairMeter(shortestRow: number): PairMeter {
    const { table } = this;
    const { loops } = this.kernel;
    const keyOffset = this.keyOffset(1 - this.join.buildSide);
    const ofOneRecord = 1 + this.tableRecords.longest / shortestRow;
    return {
      mostPerByte: Math.max(ofOneRecord, loops.measureRepeatedKeys(table.address, shortestRow)),
      measure: ({ address, end }) => loops.measurePairs(table.address, address, end, keyOffset),
      [Symbol.dispose]() {
        // The measures lay in the place of the hit counts, which this clears.
        table.hits = 0;
      },
    };
  }

  /** Finds the first record that repeats a key. Returns the earlier record with that key, and then that record. */
  firstRepeated(): [number, number] | undefined {
    const address = this.kernel.loops.firstRepeated(this.table.address);
    if (!address) return undefined;
    const { record, next } = new K.Entry(this.kernel, address);
    return [record, new K.Entry(this.kernel, next).record];
  }

  /** Runs a kernel loop to its end. The loop returns early when an output buffer is full, and resumes after a flush. */
  private async runLoop(range: Omit<Records, "count">, loop: (from: number) => number): Promise<void> {
    const { start, end, longest } = range;
    this.allowRecords(Math.max(longest, this.tableRecords.longest));
    await this.flushFull();
    for (let at = start; at < end; await this.flushFull()) at = loop(at);
    this.flushCounts();
  }

  private flushFull(): Promise<void> {
    this.keyLogs?.flushFull();
    return this.outputs.flushFull();
  }

  /** Moves the kernel's counts of rows to the counters. */
  private flushCounts(): void {
    if (!this.counters) return;
    for (const side of [LEFT, RIGHT]) {
      for (const outcome of OUTCOMES) {
        rowCounter(this.counters, side, outcome).increment(this.sides[side][outcome]);
        this.sides[side][outcome] = 0;
      }
    }
  }

  /** Makes room in the outputs for rows made from records of up to `longest` bytes. */
  private allowRecords(longest: number): void {
    if (longest <= this.longestAllowed) return;
    this.longestAllowed = longest;
    for (const { buffer, copies, text } of this.rowBounds) buffer.allowRow(copies * longest + text);
  }

  /** Copies rules to the kernel as a linked list. Returns the address of the first, or 0 if there are none. */
  private storeRules(rules: Rule[]): number {
    return rules.reduceRight((next, rule) => {
      const buffer = this.outputs.buffer(rule.output);
      const all = [...rule.keySteps, ...rule.steps];
      // Each side's record is copied once, and once more for every piece that is used again.
      const repeats = all.length - new Set(all.map(({ side, piece }) => `${side} ${piece}`)).size;
      const text = all.reduce((size, step) => size + step.text.length, ROW_OVERHEAD);
      this.rowBounds.push({ buffer, copies: 2 + repeats, text });
      const steps = this.kernel.allocate(all.length * K.Step.BYTES);
      for (const [at, step] of all.entries()) this.storeStep(steps + at * K.Step.BYTES, step);
      return this.kernel.create(K.Rule, {
        output: buffer.cursor.address,
        steps,
        rowSteps: steps + rule.keySteps.length * K.Step.BYTES,
        stepsEnd: steps + all.length * K.Step.BYTES,
        delimiter: rule.encoding.delimiter,
        lineEndSize: rule.encoding.lineEnd.length,
        next,
      }).address;
    }, 0);
  }

  private storeStep(address: number, { side, piece, text }: Step): void {
    const pieces = this.rules.pieces[side] ?? [];
    const step = new K.Step(this.kernel, address);
    step.side = side;
    step.piece = piece;
    step.endWord = piece + 1 < pieces.length ? piece + 1 : 0;
    step.keyOffset = keyOffsetOf(pieces);
    step.text = this.kernel.store(Buffer.from(text, "latin1"));
    step.textSize = text.length;
  }
}

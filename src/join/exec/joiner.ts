import type { Counter, Counters } from "../../engine/metrics/counters.ts";
import type { RowReader } from "../../format/file-format.ts";
import * as J from "../../kernel/join-layout.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { ITEM_BYTES, KEY_BYTES, ROW_ENDS, SLOT_BYTES, SPARE_SLOTS } from "../../kernel/layout.ts";
import { rowCounter } from "../account.ts";
import type { RowRules, Rule, Step } from "../plan/row-rules.ts";
import { Observer } from "./observer.ts";
import type { OutputBuffer } from "./output-buffer.ts";
import type { Outputs } from "./outputs.ts";
import { keyOffsetOf, type RecordBuffer, type Records } from "./record-buffer.ts";

const SLOTS_PER_ENTRY = 2;
/** What a record in a table takes beside its own bytes. */
export const TABLE_OVERHEAD = J.ENTRY_BYTES + J.HIT_BYTES + SLOTS_PER_ENTRY * SLOT_BYTES;
/** Sorting takes two items a record. */
export const SORT_OVERHEAD = 2 * ITEM_BYTES;
/** A sorted row's record head, or the quotes of a lone empty field. */
const ROW_OVERHEAD = 4 + KEY_BYTES + 2;

const FATES = [
  ["matched", J.SIDE_MATCHED],
  ["unmatched", J.SIDE_UNMATCHED],
  ["emptyKey", J.SIDE_EMPTY_KEY],
] as const;

export function slotsFor(records: number): number {
  return SLOTS_PER_ENTRY * records + SPARE_SLOTS;
}

/** The size of a table's index. */
export function indexBytes(records: number): number {
  return records * (J.ENTRY_BYTES + J.HIT_BYTES) + slotsFor(records) * SLOT_BYTES;
}

function isPlainPair({ keySteps, steps }: Rule, lineEnd: string): boolean {
  const [left, right] = steps;
  const isPlain = (step: Step, side: number): boolean => step.side === side && step.piece === 0;
  return (
    keySteps.length === 0 &&
    steps.length === 2 &&
    isPlain(left, J.LEFT) &&
    isPlain(right, J.RIGHT) &&
    left.text.length === 1 &&
    right.text === lineEnd
  );
}

/** Joins records in kernel memory under one set of rules. Every strategy ends here. */
export class Joiner {
  readonly observer: Observer;
  private readonly address: number;
  /** For each rule: a row takes at most `copies` of the longest record, and `text` bytes besides. */
  private readonly bounds: { sink: OutputBuffer; copies: number; text: number }[] = [];
  /** The words in which the kernel counts rows, and the counters that those are moved to. */
  private readonly counts: { word: number; counter: Counter }[] = [];
  private longest = -1;
  private table: Records = { start: 0, end: 0, count: 0, longest: 0 };
  private readonly kernel: Kernel;
  private readonly rules: RowRules;
  private readonly outputs: Outputs;

  /** Rows are counted in `counters`, if given. */
  constructor(kernel: Kernel, rules: RowRules, outputs: Outputs, counters?: Counters) {
    this.kernel = kernel;
    this.rules = rules;
    this.outputs = outputs;
    this.observer = new Observer(kernel);
    const words = new Int32Array(J.JOIN_SIDES + 2 * J.SIDE_WORDS);
    words[J.JOIN_SUMS] = this.observer.sums;
    words[J.JOIN_ONLY_COUNTS] = Number(outputs.onlyCounts);
    words[J.JOIN_PAIR_RULE] = this.storeRules(rules.pair);
    words[J.JOIN_PAIRS_ARE_PLAIN] = Number(rules.pair.some((rule) => isPlainPair(rule, rules.lineEnd)));
    // Random, so that no input collides on purpose. No order depends on it.
    words[J.JOIN_SEED] = Math.random() * 2 ** 31;
    for (const side of [J.LEFT, J.RIGHT]) {
      const own = words.subarray(J.JOIN_SIDES + side * J.SIDE_WORDS);
      own[J.SIDE_KEY_OFFSET] = this.keyOffset(side);
      own[J.SIDE_SAMPLE] = this.observer.unmatched[side].address;
      own[J.SIDE_MATCHED_RULE] = this.storeRules(rules.matched[side]);
      own[J.SIDE_UNMATCHED_RULE] = this.storeRules(rules.unmatched[side]);
    }
    this.address = kernel.store(words);
    for (const side of counters ? [J.LEFT, J.RIGHT] : []) {
      for (const [fate, word] of FATES) {
        const counter = rowCounter(counters as Counters, side, fate);
        this.counts.push({ word: this.address / 4 + J.JOIN_SIDES + side * J.SIDE_WORDS + word, counter });
      }
    }
  }

  get writesPairs(): boolean {
    return this.rules.pair.length > 0;
  }

  keyOffset(side: number): number {
    return keyOffsetOf(this.rules.pieces[side]);
  }

  /** Makes `records` of `side` the table. `index` has room for `indexBytes`. */
  build(side: number, records: Records, index: number): void {
    this.table = records;
    this.set(J.JOIN_BUILD_SIDE, side);
    this.kernel.loops.buildTable(this.address, records.start, records.end, index, slotsFor(records.count));
  }

  /** Pairs records of the other side with the table's. Unless `settles`, they have been through here before. */
  probe(records: Omit<Records, "count">, settles = true): Promise<void> {
    this.set(J.JOIN_SETTLES_PROBE, Number(settles));
    return this.drive(records, (at) => this.kernel.loops.probe(this.address, at, records.end));
  }

  /** Drops the reader's rows that have no partner, given their keys as `keys`. They are counted with the next probe. */
  dropUnmatched(reader: RowReader, keys: RecordBuffer): void {
    const rowSize = 4 * (ROW_ENDS + reader.layout.columns);
    reader.rows = this.kernel.loops.dropUnmatched(this.address, keys.address, keys.end, reader.index, rowSize);
  }

  /** Counts the table's records, and writes those that go out alone. */
  settleTable(): Promise<void> {
    return this.drive(this.table, (at) => this.kernel.loops.settleTable(this.address, at, this.table.end));
  }

  /** Probes in key order with `left`, which lies before the table, and settles both. `items` has SORT_OVERHEAD for each. */
  async joinInOrder(left: Records, items: number): Promise<void> {
    const { loops } = this.kernel;
    const { table } = this;
    // The table's records need an order only if some are written alone.
    const sortsTable = this.rules.unmatched[J.RIGHT].length > 0;
    let end = loops.listRecords(left.start, left.end, this.keyOffset(J.LEFT), items);
    if (sortsTable) end = loops.listRecords(table.start, table.end, this.keyOffset(J.RIGHT), end);
    loops.sortItems(items, (end - items) / ITEM_BYTES, end);
    this.set(J.JOIN_SETTLES_PROBE, 1);
    const loop = (at: number): number => loops.joinInOrder(this.address, left.start, table.start, at, end);
    await this.drive({ start: items, end, longest: left.longest }, loop);
    if (!sortsTable) await this.settleTable();
  }

  /** The table's hits, unless it has none. */
  hits(): Int32Array | undefined {
    if (!this.get(J.JOIN_HITS)) return undefined;
    const first = this.kernel.loops.hitsOf(this.address) / 4;
    return this.kernel.words.subarray(first, first + this.table.count);
  }

  addHits(theirs: number): void {
    this.kernel.loops.addHits(this.address, theirs);
  }

  /** Notes what the table's repeated keys made, once all probing is done. A block of one key's records is not `whole`. */
  noteRepeats(isWhole = true): void {
    if (!this.hits()) return;
    const { loops } = this.kernel;
    const side = this.get(J.JOIN_BUILD_SIDE);
    if (this.outputs.onlyCounts) loops.measureUnwritten(this.address);
    if (isWhole) loops.listMultiplied(this.address, this.observer.multiplied[side].address, this.keyOffset(side));
  }

  /** Notes that the key of the table's first record has this many rows on the probing side, and on the table's. */
  noteKey(probes: number, partners: number): void {
    const side = this.get(J.JOIN_BUILD_SIDE);
    const key = this.table.start + this.keyOffset(side);
    this.kernel.loops.noteMultiplied(this.address, this.observer.multiplied[side].address, key, probes, partners);
  }

  /** The first record whose key repeats an earlier one's, after that one. `index` is as given to `build`. */
  firstRepeated(index: number): [number, number] | undefined {
    const entry = this.kernel.loops.firstRepeated(this.address, index);
    const word = (address: number, offset: number): number => this.kernel.words[address / 4 + offset];
    return entry ? [word(entry, J.ENTRY_RECORD), word(word(entry, J.ENTRY_NEXT), J.ENTRY_RECORD)] : undefined;
  }

  /** Runs a loop of the kernel to its end, emptying sinks whenever it stops for them. */
  private async drive({ start, end, longest }: Omit<Records, "count">, loop: (from: number) => number): Promise<void> {
    this.allowRecords(Math.max(longest, this.table.longest));
    await this.outputs.emptyFull();
    for (let at = start; at < end; await this.outputs.emptyFull()) at = loop(at);
    for (const { word, counter } of this.counts) {
      counter.increment(this.kernel.words[word]);
      this.kernel.words[word] = 0;
    }
  }

  private allowRecords(longest: number): void {
    if (longest <= this.longest) return;
    this.longest = longest;
    for (const { sink, copies, text } of this.bounds) sink.allowRow(copies * longest + text);
  }

  private get(word: number): number {
    return this.kernel.words[this.address / 4 + word];
  }

  private set(word: number, value: number): void {
    this.kernel.words[this.address / 4 + word] = value;
  }

  /** Returns the address of the first, or 0. */
  private storeRules(rules: Rule[]): number {
    return rules.reduceRight((next, { output, keySteps, steps }) => {
      const sink = this.outputs.sink(output);
      const all = [...keySteps, ...steps];
      const head: number[] = [];
      head[J.RULE_SINK] = sink.address;
      head[J.RULE_NEXT] = next;
      head[J.RULE_KEY_STEPS] = keySteps.length;
      head[J.RULE_STEP_COUNT] = all.length;
      head[J.RULE_LINE_END_SIZE] = this.rules.lineEnd.length;
      // Each side's record is copied once, and once more for every piece that is used again.
      const repeats = all.length - new Set(all.map(({ side, piece }) => `${side} ${piece}`)).size;
      this.bounds.push({
        sink,
        copies: 2 + repeats,
        text: all.reduce((size, { text }) => size + text.length, ROW_OVERHEAD),
      });
      return this.kernel.store(Int32Array.from(head.concat(all.flatMap((step) => this.stepWords(step)))));
    }, 0);
  }

  private stepWords({ side, piece, text }: Step): number[] {
    const pieces = this.rules.pieces[side] ?? [];
    const words: number[] = [];
    words[J.STEP_SIDE] = side;
    words[J.STEP_PIECE] = piece;
    words[J.STEP_END_WORD] = piece + 1 < pieces.length ? piece + 1 : 0;
    words[J.STEP_KEY_OFFSET] = keyOffsetOf(pieces);
    words[J.STEP_TEXT] = this.kernel.store(Buffer.from(text));
    words[J.STEP_TEXT_SIZE] = text.length;
    return words;
  }
}

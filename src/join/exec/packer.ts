import * as K from "#kernel-binary";
import type { RowReader } from "../../format/file-format.ts";
import * as J from "../../kernel/join-layout.ts";
import { type Kernel, sizedTexts } from "../../kernel/kernel.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";
import type { JoinPlan } from "../plan/plan.ts";
import type { SideFile } from "../plan/side.ts";
import { keyOffsetOf, type RecordBuffer } from "./record-buffer.ts";

/** Folding a key can triple its bytes, and quoting a field can double them and add two. */
const KEY_GROWTH = 3;
const FIELD_GROWTH = 2;
const QUOTES_AND_DELIMITER = 3;

interface Packing {
  address: number;
  /** A record takes at most `growth` bytes per byte of its row, plus `overhead` bytes. */
  growth: number;
  overhead: number;
}

/** Encodes columns as ranges of consecutive ones: the number of ranges, then the first and last column of each. */
function rangesOf(columns: number[]): number[] {
  const bounds: number[] = [];
  columns.forEach((column, at) => {
    if (at > 0 && column === columns[at - 1] + 1) bounds[bounds.length - 1] = column;
    else bounds.push(column, column);
  });
  return [bounds.length / 2].concat(bounds);
}

/** The largest number of times that any one column occurs. */
function mostUses(columns: number[]): number {
  const uses = new Map<number, number>();
  for (const column of columns) uses.set(column, (uses.get(column) ?? 0) + 1);
  return [...uses.values()].reduce((most, count) => Math.max(most, count), 0);
}

/** The most copies of one input column in a record or in an output row, the key included. */
export function mostCopiesOfAColumn({ sides, rules }: JoinPlan): number {
  const allRules = [rules.pair, ...rules.matched, ...rules.unmatched].flat();
  const copies = sides.flatMap(({ keys }, side) => {
    const pieces = rules.pieces[side];
    const inRows = allRules.map(({ steps }) => steps.flatMap((step) => (step.side === side ? pieces[step.piece] : [])));
    return [pieces.flat(), ...inRows].map((columns) => mostUses(columns.concat(keys)));
  });
  return Math.max(...copies);
}

/** What packing needs of a plan. */
export interface PackingPlan extends Pick<JoinPlan, "keyRules" | "nulls"> {
  sides: { keys: number[] }[];
  rules: Pick<JoinPlan["rules"], "pieces" | "delimiters">;
}

/** Turns a reader's rows into records. */
export class Packer {
  private readonly nulls: number;
  /** Files with the same side, delimiter and column order share a packing. */
  private readonly byShape = new Map<string, Packing>();
  private last?: { file: SideFile; packing: Packing };
  private readonly plan: PackingPlan;
  private readonly kernel: Kernel;

  constructor(plan: PackingPlan, kernel: Kernel) {
    this.plan = plan;
    this.kernel = kernel;
    this.nulls = kernel.store(sizedTexts(plan.nulls.map((text) => Buffer.from(text))));
  }

  keyOffset(side: number): number {
    return keyOffsetOf(this.plan.rules.pieces[side]);
  }

  /** Appends the reader's batch, which is from `file`. */
  pack(file: SideFile, reader: RowReader, records: RecordBuffer): void {
    if (this.last?.file !== file) this.last = { file, packing: this.packingOf(file) };
    const { address, growth, overhead } = this.last.packing;
    records.reserve(reader.batchBytes * growth + reader.rows * overhead);
    const origin = file.origin + reader.offsetOf(0);
    const end = this.kernel.loops.pack(address, reader.index, reader.rows, origin, records.end);
    records.used = end - records.address;
  }

  private packingOf({ input: side, layout, columnOrder }: SideFile): Packing {
    const shape = `${side} ${layout.delimiter} ${columnOrder}`;
    const known = this.byShape.get(shape);
    if (known) return known;
    const { plan } = this;
    const inFile = (columns: number[]): number[] =>
      columnOrder ? columns.map((column) => columnOrder[column]) : columns;
    const keys = inFile(plan.sides[side].keys);
    const pieces = plan.rules.pieces[side].map(inFile);
    const delimiters = plan.rules.delimiters[side];
    const { kernel } = this;
    const { address } = kernel.create(K.Packing, {
      columns: layout.columns,
      delimiter: layout.delimiter,
      keyRules: plan.keyRules,
      nulls: this.nulls,
      nullCount: plan.nulls.length,
      keyColumns: kernel.store(Int32Array.from(keys)),
      keyParts: keys.length,
      pieces: kernel.store(Int32Array.from(pieces.flatMap((piece, at) => [delimiters[at], ...rangesOf(piece)]))),
      pieceCount: pieces.length,
    });
    const fields = pieces.flat();
    const keyOverhead = KEY_BYTES + 1 + keys.length * J.NUMBER_OVERHEAD_BYTES;
    const packing = {
      address,
      growth: KEY_GROWTH * mostUses(keys) + FIELD_GROWTH * mostUses(fields),
      overhead: keyOffsetOf(pieces) + keyOverhead + J.ORIGIN_BYTES + fields.length * QUOTES_AND_DELIMITER,
    };
    this.byShape.set(shape, packing);
    return packing;
  }
}

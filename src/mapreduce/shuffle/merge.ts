import type { Segment, Workspace } from "../../engine/program.ts";
import { DataOutput } from "../../writable/data-output.ts";
import type { Writable } from "../../writable/writable.ts";
import type { Codec } from "./codec.ts";
import { CURSOR_WINDOW_BYTES, EntryCursor, writeSize } from "./entry-cursor.ts";
import type { KeyOrder } from "./key-order.ts";

/** Merges sorted segments. Entries with the same key come in the order of their segments. */
export class Merge {
  /** At the entry that comes next, or undefined at the end. */
  top: EntryCursor | undefined = undefined;
  private readonly cursors: (EntryCursor | undefined)[];
  /** A loser tree: node n holds the cursor that lost there, its children are 2n and 2n + 1, and 0 holds the winner. */
  private readonly losers: Int32Array;
  /** Skips the checks on reading, since the keys passed them when their run was sorted. */
  private readonly codec: Codec<Writable>;
  private readonly order: KeyOrder;

  constructor(cursors: EntryCursor[], order: KeyOrder) {
    this.order = order;
    this.codec = order.codec.trusting ?? order.codec;
    this.cursors = cursors.map((cursor) => this.advanced(cursor));
    this.losers = new Int32Array(Math.max(1, cursors.length));
    if (cursors.length > 0) this.setWinner(this.buildTree(1));
  }

  /** Moves on, once all values of `top` are taken. */
  next(): void {
    const { losers, cursors } = this;
    let winner = losers[0];
    cursors[winner] = this.advanced(cursors[winner] as EntryCursor);
    for (let node = (winner + cursors.length) >> 1; node > 0; node >>= 1) {
      const rival = losers[node];
      if (!this.precedes(rival, winner)) continue;
      losers[node] = winner;
      winner = rival;
    }
    this.setWinner(winner);
  }

  private setWinner(winner: number): void {
    this.losers[0] = winner;
    this.top = this.cursors[winner];
  }

  private buildTree(node: number): number {
    if (node >= this.cursors.length) return node - this.cursors.length;
    const [left, right] = [this.buildTree(2 * node), this.buildTree(2 * node + 1)];
    const leftWins = this.precedes(left, right);
    this.losers[node] = leftWins ? right : left;
    return leftWins ? left : right;
  }

  private advanced(cursor: EntryCursor): EntryCursor | undefined {
    if (!cursor.nextEntry()) return undefined;
    const { key } = cursor;
    if (!this.order.byBytes && key.readLong === undefined) key.object = key.read(this.codec);
    return cursor;
  }

  private precedes(a: number, b: number): boolean {
    const first = this.cursors[a]?.key;
    const second = this.cursors[b]?.key;
    if (first === undefined || second === undefined) return second === undefined;
    const byBytes = first.compareBytes(second);
    if (byBytes === 0) return a < b;
    const { order: keyOrder, codec } = this;
    const order = keyOrder.byBytes ? 0 : keyOrder.compare(first.toCompare(codec), second.toCompare(codec));
    return (order || byBytes) < 0;
  }
}

function mergeAll(segments: Segment[], order: KeyOrder, workspace: Workspace): Merge {
  const cursors = segments.map((segment) => new EntryCursor(segment, workspace));
  return new Merge(cursors, order);
}

function mergeToSpill(segments: Segment[], order: KeyOrder, workspace: Workspace): Segment {
  const { spill } = workspace;
  const start = spill.size;
  const output = new DataOutput(2 * CURSOR_WINDOW_BYTES);
  for (const merge = mergeAll(segments, order, workspace); merge.top; merge.next()) {
    const { top } = merge;
    writeSize(output, top.key.size);
    output.write(new Uint8Array(top.key.view.buffer, 0, top.key.size));
    writeSize(output, top.valueBytes);
    while (top.valueBytes > 0) {
      output.write(top.takeValueBytes());
      if (output.length < CURSOR_WINDOW_BYTES) continue;
      spill.append(output.getData());
      output.length = 0;
    }
  }
  spill.append(output.getData());
  return { file: spill.id, start, end: spill.size };
}

/** Merges any number of segments with at most `width` windows, by merging some of them to disk first. */
export function mergeSegments(segments: Segment[], order: KeyOrder, width: number, workspace: Workspace): Merge {
  const left = [...segments];
  // Merge only adjacent segments, which keeps values in order, and no more of them than needed.
  for (let at = 0; left.length > width; at = at + 2 < left.length ? at + 1 : 0) {
    const group = left.slice(at, at + Math.min(width, left.length - width + 1));
    left.splice(at, group.length, mergeToSpill(group, order, workspace));
  }
  return mergeAll(left, order, workspace);
}

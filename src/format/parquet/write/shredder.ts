import { ShredNode } from "#kernel-binary";
import { type Kernel, Region } from "../../../kernel/kernel.ts";
import * as P from "../../../kernel/parquet-write-layout.ts";
import { NODE_KINDS, type Shape } from "../shape.ts";
import type { LeafTexts } from "./column-chunk.ts";

/** A column's shape as the kernel has it. */
interface KernelShape {
  root: ShredNode;
  leaves: ShredNode[];
  /** How many of its maps have keys that are nested themselves. */
  nestedKeys: number;
}

function partsOf(shape: Shape): Shape[] {
  if (shape.is === "leaf") return [];
  if (shape.is === "struct") return shape.fields;
  return shape.is === "list" ? [shape.item] : [shape.key, shape.value];
}

/** Splits the JSON of nested columns into their leaves. */
export class Shredder {
  private readonly kernel: Kernel;
  private readonly shapes = new Map<Shape, KernelShape>();
  private readonly texts: Region;
  private readonly scratch: Region;

  constructor(kernel: Kernel, usualBytes: number) {
    this.kernel = kernel;
    this.texts = new Region(kernel, 0, usualBytes);
    this.scratch = new Region(kernel, 0);
  }

  /** What each of the shape's leaves holds. It is valid until the next call. */
  shred(shape: Shape, { texts: json, definitions: levels, entries: rows }: LeafTexts): LeafTexts[] {
    const { kernel, texts, scratch } = this;
    const { root, leaves, nestedKeys } = this.shapes.getOrInsertComputed(shape, () => this.describe(shape));
    scratch.ensure(nestedKeys * (json.end - json.start));
    for (const leaf of leaves) Object.assign(leaf, { end: 0, definitions: 0, entries: 0 });
    kernel.loops.shredColumn(root.address, json.start, levels, rows, scratch.address);

    texts.ensure(leaves.reduce((total, { end, entries }) => total + end + 2 * entries + 3 * P.COLUMN_GAP, 0));
    let next = texts.address;
    const reserve = (size: number): number => {
      next += size + P.COLUMN_GAP;
      return next - size - P.COLUMN_GAP;
    };
    const starts = leaves.map((leaf) => {
      const [definitions, repetitions, end] = [leaf.entries, leaf.entries, leaf.end].map(reserve);
      return Object.assign(leaf, { definitions, repetitions, end, entries: 0, count: 0 }).end;
    });
    kernel.loops.shredColumn(root.address, json.start, levels, rows, scratch.address);
    return leaves.map(({ end, count, entries, definitions, repetitions }, at) => ({
      texts: { start: starts[at], end, count },
      entries,
      definitions,
      repetitions,
    }));
  }

  private describe(shape: Shape): KernelShape {
    const parts = partsOf(shape).map((part) => this.describe(part));
    for (let at = 1; at < parts.length; at++) parts[at - 1].root.sibling = parts[at].root.address;
    const { definition, repetition } = shape;
    const child = parts[0]?.root.address ?? 0;
    const root = this.kernel.create(ShredNode, { is: NODE_KINDS[shape.is], definition, repetition, child });
    const hasNestedKey = shape.is === "map" && shape.key.is !== "leaf";
    return {
      root,
      leaves: shape.is === "leaf" ? [root] : parts.flatMap(({ leaves }) => leaves),
      nestedKeys: parts.reduce((total, { nestedKeys }) => total + nestedKeys, Number(hasNestedKey)),
    };
  }
}

// Splits nested values into the texts and levels of their leaves. A value is compact JSON of its column's shape, with
// a struct's fields in their order. Our own readers write it, so it is not checked again.
import { type Kernel, Region } from "../../../kernel/kernel.ts";
import { BACKSLASH, COMMA, KEY_BYTES, QUOTE } from "../../../kernel/layout.ts";
import { COLUMN_GAP } from "../../../kernel/parquet-write-layout.ts";
import type { Leaf, Shape } from "../shape.ts";
import type { LeafTexts } from "./column-chunk.ts";

export class Shredder {
  constructor(kernel: Kernel) {}
  *shred(shape: Shape, column: LeafTexts): Generator<[Leaf, LeafTexts]> {}
}

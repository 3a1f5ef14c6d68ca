// The least and the greatest value of a column chunk, by which readers skip row groups.
import { unconvertMinMax } from "hyparquet-writer/src/unconvert.js";
import { Bounds } from "#kernel-binary";
import type { Kernel } from "../../../kernel/kernel.ts";
import { KEY_BYTES } from "../../../kernel/layout.ts";
import { ORDER_FLOAT, ORDER_SIGNED, ORDER_UNSIGNED } from "../../../kernel/parquet-write-layout.ts";
import type { Leaf } from "../shape.ts";
import { widthOf } from "./parse-value.ts";
import type { Values } from "./text-converter.ts";

/** Longer bounds are cut, or else left out, to keep the footer small. */
const LONGEST_BOUND = 64;
const SIGN_BIT = 0x80;

/** Two PLAIN values in base64, without sizes. `isCut` says that one is only a bound, which no row may hold. */
export type ValueRange = [least: string, greatest: string, isCut: 0 | 1];

/** Parquet defines no order for some types. A decimal of varying length has one, but is too rare to be worth it. */
function isOrdered(leaf: Leaf): boolean {
  const { kind, element } = leaf;
  if (
    (kind.is === "timestamp" && element.type !== "INT64") ||
    kind.is === "interval" ||
    element.logical_type?.type === "NULL"
  )
    return false;
  if (kind.is === "binary") return element.logical_type === undefined;
  return kind.is !== "decimal" || widthOf(leaf) > 0;
}

function floatIn(bytes: Buffer): number {
  if (bytes.length === 2) return new DataView(bytes.buffer, bytes.byteOffset).getFloat16(0, true);
  return bytes.length === 4 ? bytes.readFloatLE() : bytes.readDoubleLE();
}

/** Readers differ on where NaN sorts, so with one there are no bounds. Zero is -0 as the least, and +0 otherwise. */
function floatBounds([least, greatest]: Buffer[]): Buffer[] | undefined {
  if (Number.isNaN(floatIn(least)) || Number.isNaN(floatIn(greatest))) return undefined;
  if (floatIn(least) === 0) least[least.length - 1] = SIGN_BIT;
  if (floatIn(greatest) === 0) greatest.fill(0);
  return [least, greatest];
}

export class RangeFinder {
  private readonly kernel: Kernel;
  private readonly bounds: Bounds;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.bounds = kernel.create(Bounds);
  }

  rangeOf(leaf: Leaf, values: Values): ValueRange | undefined {
    if (values.count === 0 || !isOrdered(leaf)) return undefined;
    const exact = widthOf(leaf) === 0 ? this.textBounds(values) : this.fixedBounds(leaf, values);
    const cut = exact?.map((bytes, at) =>
      bytes.length > LONGEST_BOUND
        ? Buffer.from(unconvertMinMax(bytes, leaf.element, at > 0, LONGEST_BOUND) ?? bytes)
        : bytes,
    );
    if (!cut || cut.some(({ length }) => length > LONGEST_BOUND)) return undefined;
    const isCut = cut.some((bytes, at) => bytes !== exact?.[at]);
    return [cut[0].toString("base64"), cut[1].toString("base64"), isCut ? 1 : 0];
  }

  private textBounds({ start, end }: Values): Buffer[] {
    const { kernel, bounds } = this;
    kernel.loops.findTextBounds(bounds.address, start, end);
    return [bounds.least, bounds.greatest].map((at) => kernel.view(at + KEY_BYTES, kernel.data.getInt32(at, true)));
  }

  private fixedBounds(leaf: Leaf, { start, end }: Values): Buffer[] | undefined {
    const { kernel, bounds } = this;
    const { kind, element } = leaf;
    const width = widthOf(leaf);
    if (element.type === "FIXED_LEN_BYTE_ARRAY" && kind.is !== "float") {
      kernel.loops.findBytesBounds(bounds.address, start, end, width, kind.is === "decimal");
    } else {
      const isUnsigned = kind.is === "integer" && !kind.isSigned;
      const order = kind.is === "float" ? ORDER_FLOAT : isUnsigned ? ORDER_UNSIGNED : ORDER_SIGNED;
      kernel.loops.findNumberBounds(bounds.address, start, end, width, order);
    }
    const found = [bounds.least, bounds.greatest].map((at) => Buffer.from(kernel.view(at, width)));
    return kind.is === "float" ? floatBounds(found) : found;
  }
}

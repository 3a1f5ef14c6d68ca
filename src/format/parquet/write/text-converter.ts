import { TextParser } from "#kernel-binary";
import { type Kernel, Region } from "../../../kernel/kernel.ts";
import { KEY_BYTES } from "../../../kernel/layout.ts";
import * as P from "../../../kernel/parquet-write-layout.ts";
import type { Leaf } from "../shape.ts";
import { parserOf, type ValueParser, widthOf } from "./parse-value.ts";

/** Some texts or values that lie end to end in kernel memory. Each text follows its size. */
export interface Values {
  start: number;
  end: number;
  count: number;
}

/** A text that its column's type cannot hold. */
export interface Misfit {
  misfit: string;
}

type Spelling = Pick<TextParser, "spelling" | "width" | "scale" | "limit" | "isSigned" | "isUtc">;

const GREATEST_INT64 = 2n ** 63n - 1n;

const POWER_BYTES = 16;
/** The powers are first scaled by 2 to this, so that the least of them is a whole number of over 106 bits. */
const POWER_SHIFT = 500;

/** The table that `TextParser` describes. */
function powersOfTen(): Float64Array {
  const divisor = 10n ** BigInt(P.GREATEST_POWER);
  const entries = Array.from({ length: 2 * P.GREATEST_POWER + 1 }, (_, place) => {
    const scaled = ((10n ** BigInt(place)) << BigInt(POWER_SHIFT)) / divisor;
    return [Number(scaled), Number(scaled - BigInt(Number(scaled)))];
  });
  return Float64Array.from(entries.flat(), (part) => part / 2 ** POWER_SHIFT);
}

/** Tells the kernel how to read a leaf's texts. */
function spellingOf(leaf: Leaf): Spelling {
  const { kind, element } = leaf;
  const width = widthOf(leaf);
  const limit = width < 8 ? 2n ** BigInt(Math.max(0, 8 * width - 1)) - 1n : GREATEST_INT64;
  const usual = { spelling: P.PARSE_NOTHING, width, scale: 0, limit, isSigned: true, isUtc: false };
  if (kind.is === "boolean") return { ...usual, spelling: P.PARSE_BOOLEAN };
  if (kind.is === "uuid") return { ...usual, spelling: P.PARSE_UUID };
  if (kind.is === "date") return { ...usual, spelling: P.PARSE_DATE };
  if (kind.is === "float" && kind.bits > 16) return { ...usual, spelling: P.PARSE_FLOAT };
  if (kind.is === "integer") return { ...usual, spelling: P.PARSE_SCALED, isSigned: kind.isSigned };
  if (kind.is === "decimal" && width > 0) {
    const spelling = element.type === "FIXED_LEN_BYTE_ARRAY" ? P.PARSE_SCALED_BYTES : P.PARSE_SCALED;
    const greatest = 10n ** BigInt(kind.precision) - 1n;
    return { ...usual, spelling, scale: kind.scale, limit: greatest < limit ? greatest : limit };
  }
  if (kind.is === "timestamp" && element.type === "INT64") {
    const seconds = limit / 10n ** BigInt(kind.digits) - 1n;
    return { ...usual, spelling: P.PARSE_TIMESTAMP, scale: kind.digits, limit: seconds, isUtc: kind.isUtc };
  }
  return usual;
}

/** Turns a leaf's texts into PLAIN values. */
export class TextConverter {
  private readonly kernel: Kernel;
  private readonly parser: TextParser;
  private readonly values: Region;
  private readonly known = new Map<Leaf, { spelling: Spelling; parse: ValueParser }>();

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    const powers = powersOfTen();
    this.parser = kernel.create(TextParser, {
      powers: kernel.store(new Uint8Array(powers.buffer)) + P.GREATEST_POWER * POWER_BYTES,
    });
    this.values = new Region(kernel, 0);
  }

  /** The values are valid until the next call. A misfit that is among `nulls` is left out. */
  convert(leaf: Leaf, texts: Values, nulls?: Set<string>): Values | Misfit {
    const { kernel, parser, values } = this;
    const { start, end, count } = texts;
    const { kind } = leaf;
    if (kind.is === "string" && widthOf(leaf) === 0) return texts;
    const { spelling, parse } = this.known.getOrInsertComputed(leaf, () => ({
      spelling: spellingOf(leaf),
      parse: parserOf(leaf),
    }));
    const padding = kind.is === "decimal" ? kind.precision : 0;
    values.ensure(spelling.width > 0 ? count * spelling.width : end - start + count * padding);
    Object.assign(parser, spelling, { out: values.address });
    for (let at = start; ; ) {
      at = kernel.loops.parseTexts(parser.address, at, end);
      if (at === end) return { start: values.address, end: parser.out, count };
      const next = at + KEY_BYTES + kernel.data.getInt32(at, true);
      const text = kernel.bytes.toString("utf8", at + KEY_BYTES, next);
      const out = parse(text, kernel.bytes, parser.out);
      if (out !== undefined) parser.out = out;
      else if (!nulls?.has(text.trim())) return { misfit: text };
      at = next;
    }
  }
}

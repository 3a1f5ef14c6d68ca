// Gives the values of columns that have a `--type` their tags and their spelling in JSON. They have been checked.

import type { ValueKind } from "../../format/parquet/value-kind.ts";
import { leafOf } from "../../format/parquet/write/named-type.ts";
import { parseBoolean, parseDouble, parseScaled } from "../../format/parquet/write/parse-value.ts";
import type { RowBlock, TableSpec } from "../../format/table-output.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";
import { TAG_JSON, TAG_NULL, TAG_STRING } from "../../kernel/layout.ts";
import { SPARE_TAGS } from "../../kernel/parquet-write-layout.ts";

const JSON_INTEGER = /^(?:0|-?[1-9]\d*)$/;
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const STRIP_FIELDS = 4096;
const WORD_BYTES = 4;

/** Keeps a number's digits, but not a plus sign, leading zeros or a point without digits on both sides. */
function respellNumber(text: string): string {
  return text.replace(/^(?:\+|(-))?0*(\d*)/, (_, sign = "", whole) => sign + (whole || "0")).replace(/\.(?!\d)/, "");
}

function spellingOf({ is }: ValueKind, text: string): string {
  if (is === "integer") return JSON_INTEGER.test(text) ? text : String(parseScaled(text, 0));
  if (is === "boolean") return String(parseBoolean(text) === 1);
  if ((is !== "float" && is !== "decimal") || JSON_NUMBER.test(text)) return text;
  return /\d/.test(text) ? respellNumber(text) : String(parseDouble(text));
}

function isNumeric({ is }: ValueKind): boolean {
  return is === "integer" || is === "float" || is === "decimal";
}

/** NaN and the infinities are strings in JSON. */
function tagOf(kind: ValueKind, text: string): number {
  return kind.is === "boolean" || (isNumeric(kind) && /\d/.test(text)) ? TAG_JSON : TAG_STRING;
}

/** Finds the usual number that needs no change, several times as fast as making a string of it. */
function isPlainNumber(bytes: Buffer, start: number, end: number, allowsPoint: boolean): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start;
  if (first >= end || (bytes[first] === ZERO && end - start > 1 && bytes[first + 1] !== POINT)) return false;
  for (let at = first; at < end; at++) {
    const byte = bytes[at];
    if ((byte < ZERO || byte > NINE) && !(allowsPoint && byte === POINT && at > first && at < end - 1)) return false;
  }
  return true;
}

export class Retyper {
  private readonly kernel: Kernel;
  private readonly width: number;
  private readonly declared: { column: number; kind: ValueKind }[];
  private readonly nulls: Set<string>;
  /** The sizes of those that could pass for a number. */
  private readonly nullSizes: Set<number>;
  private readonly stripRows: number;
  private readonly index: number;
  private readonly out: Region;
  /** The bytes in `out`, and the address up to which they replace the block. */
  private size = 0;
  private copied = 0;

  constructor({ columns, nulls }: TableSpec, kernel: Kernel) {
    this.kernel = kernel;
    this.width = columns.length;
    this.declared = columns.flatMap(({ type, isDeclared }, column) =>
      isDeclared ? { column, kind: leafOf(type).kind } : [],
    );
    this.nulls = new Set(nulls);
    this.nullSizes = new Set(nulls?.filter((text) => /^[-.\d]+$/.test(text)).map(({ length }) => length));
    this.stripRows = Math.ceil(STRIP_FIELDS / this.width);
    this.index = kernel.allocate((this.stripRows * this.width + SPARE_TAGS) * WORD_BYTES);
    this.out = new Region(kernel, 0);
  }

  /** Tags are changed in place. If a text changes, the result is a copy, which is valid until the next call. */
  retype(block: RowBlock): RowBlock {
    const { kernel, width, stripRows } = this;
    const first = this.index / WORD_BYTES;
    [this.size, this.copied] = [0, block.start];
    for (let [at, left] = [block.start, block.rows]; left > 0; left -= stripRows) {
      const fields = Math.min(left, stripRows) * width;
      kernel.loops.indexTags(at, block.end, this.index, fields);
      for (let row = first; row < first + fields; row += width) {
        for (const { column, kind } of this.declared)
          this.retypeField(kind, kernel.words[row + column], kernel.words[row + column + 1]);
      }
      at = kernel.words[first + fields];
    }
    if (this.copied === block.start) return block;
    this.replace(block.end, block.end, "");
    return { start: this.out.address, end: this.out.address + this.size, rows: block.rows };
  }

  private retypeField(kind: ValueKind, tag: number, end: number): void {
    const { bytes } = this.kernel;
    if (kind.is === "string") {
      if (bytes[tag] === TAG_JSON) bytes[tag] = TAG_STRING;
      return;
    }
    if (
      isNumeric(kind) &&
      !this.nullSizes.has(end - tag - 1) &&
      isPlainNumber(bytes, tag + 1, end, kind.is !== "integer")
    ) {
      bytes[tag] = TAG_JSON;
      return;
    }
    const given = bytes.toString("utf8", tag + 1, end);
    const trimmed = given.trim();
    const text = trimmed === "" || this.nulls.has(trimmed) ? "" : spellingOf(kind, trimmed);
    bytes[tag] = text ? tagOf(kind, text) : TAG_NULL;
    if (text !== given) this.replace(tag + 1, end, text);
  }

  /** Copies the block up to `start`, and then `text`, which is ASCII, in the place of [start, end). */
  private replace(start: number, end: number, text: string): void {
    const { kernel, out, copied } = this;
    out.ensure(this.size + start - copied + text.length, this.size);
    kernel.bytes.copyWithin(out.address + this.size, copied, start);
    this.size += start - copied;
    this.size += kernel.bytes.write(text, out.address + this.size, "latin1");
    this.copied = end;
  }
}

// Turns the texts of a Parquet file's rows into the values that a mapper gets.
import type { SchemaElement } from "hyparquet";
import { BACKSLASH, COMMA, QUOTE, TAG_NULL } from "../../../kernel/layout.ts";
import type { TaggedBatch } from "../../tagged-batch.ts";
import { type Shape, shapeOf } from "../shape.ts";
import type { ValueKind } from "../value-kind.ts";
import type { ParquetLayout } from "./parquet-layout.ts";

/**
 * A whole number is a `bigint` if a `number` cannot be trusted with it. Decimals are strings, so that they keep their
 * digits, and so are dates, times and UUIDs.
 */
export type ParquetValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | ParquetValue[]
  | Map<ParquetValue, ParquetValue>
  | ParquetRow;
export type ParquetRow = { [column: string]: ParquetValue };

type TextParser = (text: string) => ParquetValue;

const NULL = "null";
const CLOSE_ARRAY = 0x5d;
const CLOSE_OBJECT = 0x7d;

function parseInteger(text: string): number | bigint {
  const value = Number(text);
  return Number.isSafeInteger(value) ? value : BigInt(text);
}

function leafParser({ is }: ValueKind): TextParser {
  if (is === "integer") return parseInteger;
  if (is === "float") return Number;
  if (is === "boolean") return (text) => text === "true";
  return is === "binary" ? (text) => Uint8Array.fromBase64(text) : (text) => text;
}

/** An object with these properties, all null. Its copies have the same, even if one is named `__proto__`. */
function templateOf(names: readonly string[]): ParquetRow {
  return Object.fromEntries(names.map((name) => [name, null]));
}

/** The kernel's JSON, which is valid and has no spaces. JSON.parse would round numbers and reorder a map's keys. */
class NestedText {
  at = 0;
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  takeNull(): boolean {
    const isNull = this.text.startsWith(NULL, this.at);
    if (isNull) this.at += NULL.length;
    return isNull;
  }

  /** Moves past the bracket or comma before an entry, or else past the end of its list or map. */
  takeEntryStart(): boolean {
    const char = this.text.charCodeAt(this.at++);
    if (isClosing(char)) return false;
    if (!isClosing(this.text.charCodeAt(this.at))) return true;
    this.at++;
    return false;
  }

  /** The text of a number, a boolean or a string. */
  takeScalar(): string {
    const { text, at: start } = this;
    let end = start + 1;
    if (text.charCodeAt(start) !== QUOTE) {
      while (text.charCodeAt(end) !== COMMA && !isClosing(text.charCodeAt(end))) end++;
      this.at = end;
      return text.slice(start, end);
    }
    let hasEscapes = false;
    for (; text.charCodeAt(end) !== QUOTE; end++) {
      if (text.charCodeAt(end) !== BACKSLASH) continue;
      hasEscapes = true;
      end++;
    }
    this.at = end + 1;
    return hasEscapes ? JSON.parse(text.slice(start, this.at)) : text.slice(start + 1, end);
  }
}

function isClosing(char: number): boolean {
  return char === CLOSE_ARRAY || char === CLOSE_OBJECT;
}

type NestedParser = (json: NestedText) => ParquetValue;

function presentParser(shape: Shape): NestedParser {
  if (shape.is === "leaf") {
    const parse = leafParser(shape.kind);
    return (json) => parse(json.takeScalar());
  }
  if (shape.is === "list") {
    const parseItem = nestedParser(shape.item);
    return (json) => {
      const items: ParquetValue[] = [];
      while (json.takeEntryStart()) items.push(parseItem(json));
      return items;
    };
  }
  if (shape.is === "map") {
    const [parseKey, parseValue] = [textParser(shape.key), nestedParser(shape.value)];
    return (json) => {
      const entries = new Map<ParquetValue, ParquetValue>();
      while (json.takeEntryStart()) {
        const key = parseKey(json.takeScalar());
        json.at += ":".length;
        entries.set(key, parseValue(json));
      }
      return entries;
    };
  }
  const { names } = shape;
  const template = templateOf(names);
  const parsers = shape.fields.map(nestedParser);
  const labelSizes = names.map((name) => `,${JSON.stringify(name)}:`.length);
  return (json) => {
    const struct = { ...template };
    for (let field = 0; field < names.length; field++) {
      json.at += labelSizes[field];
      struct[names[field]] = parsers[field](json);
    }
    json.at += "}".length;
    return struct;
  };
}

function nestedParser(shape: Shape): NestedParser {
  const parse = presentParser(shape);
  return shape.isOptional ? (json) => (json.takeNull() ? null : parse(json)) : parse;
}

function textParser(shape: Shape): TextParser {
  if (shape.is === "leaf") return leafParser(shape.kind);
  const parse = presentParser(shape);
  return (text) => parse(new NestedText(text));
}

export function rowParserOf({ names, types }: ParquetLayout): (batch: TaggedBatch, row: number) => ParquetRow {
  const template = templateOf(names);
  const shapes = types.map((type) => (typeof type === "object" ? shapeOf(type.parquet as SchemaElement[]) : undefined));
  const parsers = shapes.map((shape) => (shape ? textParser(shape) : String));
  const areNumbers = shapes.map((shape) => shape?.is === "leaf" && ["integer", "float"].includes(shape.kind.is));
  return (batch, row) => {
    const values = { ...template };
    for (let column = 0; column < names.length; column++) {
      if (batch.tagOf(row, column) === TAG_NULL) continue;
      const short = areNumbers[column] ? batch.shortNumber(row, column) : undefined;
      values[names[column]] = short ?? parsers[column](batch.field(row, column));
    }
    return values;
  };
}

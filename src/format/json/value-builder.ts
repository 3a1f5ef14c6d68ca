// Makes JavaScript values from rows that the kernel has checked, and stripped of white space.
//
// JSON.parse would round large integers. It also enters every short string into V8's table of names, which makes it
// several times slower than this on columns of distinct ids.

import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  LETTER_F,
  LETTER_N,
  LETTER_T,
  MINUS,
  OPEN_BRACE,
  OPEN_BRACKET,
  POINT,
  SHORT_NUMBER,
  ZERO,
} from "../../kernel/json-layout.ts";
import { BACKSLASH, COMMA, QUOTE } from "../../kernel/layout.ts";
import type { RowBatch } from "../row-batch.ts";

/** A whole number is a `bigint` if a `number` cannot be trusted with it. */
export type JsonValue = string | number | bigint | boolean | null | JsonValue[] | JsonObject;
export type JsonObject = { [field: string]: JsonValue };

const NINE = ZERO + 9;
const POWERS_OF_TEN = Array.from({ length: SHORT_NUMBER + 1 }, (_, power) => Number(`1e${power}`));
const INTEGER = /^-?\d+$/;
/** Deeper values could overflow the stack. */
const DEEPEST = 1000;
/** A string up to this size is searched by a loop, and the rest of a longer one by `indexOf`. */
const SHORT_STRING = 32;
/** Names up to this size are remembered, for this many members of a row. */
const LONGEST_REMEMBERED = 100;
const MOST_REMEMBERED = 1000;

function endsValue(byte: number): boolean {
  return byte === COMMA || byte === CLOSE_BRACE || byte === CLOSE_BRACKET;
}

export class ValueBuilder {
  private batch!: RowBatch;
  private bytes!: Buffer;
  private at = 0;
  /** How many names the row has had so far. */
  private members = 0;
  /** The names of the last row, which the next one is likely to have in the same places. */
  private readonly names: { name: string; spelling: Uint8Array }[] = [];

  build(batch: RowBatch, row: number): JsonObject {
    this.batch = batch;
    this.bytes = batch.bytes;
    this.at = batch.startOf(row);
    this.members = 0;
    return this.object(1);
  }

  private value(depth: number): JsonValue {
    const first = this.bytes[this.at];
    if (first === QUOTE) return this.string();
    if (first <= NINE) return this.number();
    if (depth > DEEPEST) throw new RangeError(`the row's values are nested over ${DEEPEST} deep`);
    if (first === OPEN_BRACE) return this.object(depth + 1);
    if (first === OPEN_BRACKET) return this.array(depth + 1);
    this.at += first === LETTER_F ? "false".length : "true".length;
    return first === LETTER_N ? null : first === LETTER_T;
  }

  /** Steps over an opening bracket or brace, and says whether it is closed at once. */
  private isEmpty(closing: number): boolean {
    if (this.bytes[++this.at] !== closing) return false;
    this.at++;
    return true;
  }

  private object(depth: number): JsonObject {
    const object: JsonObject = {};
    if (this.isEmpty(CLOSE_BRACE)) return object;
    do {
      const name = this.name();
      const value = this.value(depth);
      // Assigning to this name would replace the object's prototype.
      if (name !== "__proto__") object[name] = value;
      else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true });
    } while (this.bytes[this.at++] === COMMA);
    return object;
  }

  private array(depth: number): JsonValue[] {
    const array: JsonValue[] = [];
    if (this.isEmpty(CLOSE_BRACKET)) return array;
    do array.push(this.value(depth));
    while (this.bytes[this.at++] === COMMA);
    return array;
  }

  /** Reads a name and its colon. */
  private name(): string {
    const { bytes, at, names } = this;
    const member = this.members++;
    if (member < names.length) {
      const { name, spelling } = names[member];
      let same = 0;
      while (same < spelling.length && bytes[at + same] === spelling[same]) same++;
      if (same === spelling.length) {
        this.at += same;
        return name;
      }
    }
    const name = this.string();
    this.at++;
    if (member <= names.length && member < MOST_REMEMBERED && this.at - at <= LONGEST_REMEMBERED)
      names[member] = { name, spelling: new Uint8Array(bytes.subarray(at, this.at)) };
    return name;
  }

  private string(): string {
    const { bytes, batch } = this;
    const start = this.at + 1;
    let end = start;
    while (bytes[end] !== QUOTE && bytes[end] !== BACKSLASH && end - start < SHORT_STRING) end++;
    if (bytes[end] === QUOTE) {
      this.at = end + 1;
      return batch.slice(start, end);
    }
    do end = bytes.indexOf(QUOTE, end + 1);
    while (this.isEscaped(end));
    this.at = end + 1;
    const text = batch.slice(start, end);
    return text.includes("\\") ? JSON.parse(`"${text}"`) : text;
  }

  private isEscaped(quote: number): boolean {
    let before = quote - 1;
    while (this.bytes[before] === BACKSLASH) before--;
    return (quote - before) % 2 === 0;
  }

  private number(): number | bigint {
    const { bytes, at: start } = this;
    const isNegative = bytes[start] === MINUS;
    let end = isNegative ? start + 1 : start;
    let digits = 0;
    let point = 0;
    for (let byte = bytes[end]; byte >= POINT && byte <= NINE; byte = bytes[++end]) {
      if (byte === POINT) point = end;
      else digits = 10 * digits + (byte - ZERO);
    }
    if (end - start <= SHORT_NUMBER && endsValue(bytes[end])) {
      this.at = end;
      // Both operands are exact, so their quotient is rounded as the text would be.
      const magnitude = point === 0 ? digits : digits / POWERS_OF_TEN[end - point - 1];
      return isNegative ? -magnitude : magnitude;
    }
    while (!endsValue(bytes[end])) end++;
    this.at = end;
    const text = this.batch.slice(start, end);
    const number = Number(text);
    return Number.isSafeInteger(number) || !INTEGER.test(text) ? number : BigInt(text);
  }
}

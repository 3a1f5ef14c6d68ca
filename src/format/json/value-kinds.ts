// Chooses the type of a JSON column: the first that holds every one of its values exactly.

import * as J from "../../kernel/json-layout.ts";
import type { ColumnType } from "../column-type.ts";

/** These flags continue the kernel's KIND_ flags, for what only long numbers can be. */
const BEYOND_INTEGER = 32;
const BEYOND_DOUBLE = 64;
const HAS_EXPONENT = 128;
/** The widest decimal that most readers of Parquet take. It is stored in DECIMAL_BYTES. */
const MOST_DECIMAL_DIGITS = 38;
const DECIMAL_BYTES = 16;
const LONGEST_INTEGER = "-9223372036854775808".length;
const NUMBER = /^-?(\d+)(?:\.(\d+))?(?:[eE]([-+]?\d+))?$/;

/** What is known of a column's values. It is JSON, and its numbers are as the kernel's NOTED_ words. */
export interface ValueKinds {
  flags: number;
  wholeDigits: number;
  scale: number;
}

export const NO_VALUES: ValueKinds = { flags: 0, wholeDigits: 0, scale: 0 };

export function mergeKinds(a: ValueKinds, b: ValueKinds): ValueKinds {
  const wholeDigits = Math.max(a.wholeDigits, b.wholeDigits);
  return { flags: a.flags | b.flags, wholeDigits, scale: Math.max(a.scale, b.scale) };
}

/** One spelling for all that have the same magnitude: the digits without outer zeros, and the place of the first. */
function magnitudeOf(text: string): string | undefined {
  const [, whole, fraction = "", exponent = 0] = NUMBER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = whole + fraction;
  const first = digits.search(/[1-9]/);
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return first < 0 ? "0" : `${digits.slice(first, end)}e${Number(exponent) + whole.length - first}`;
}

/** Whether the shortest text of the nearest double is the same number. */
function fitsDouble(text: string): boolean {
  const shortest = String(Number(text));
  return shortest === text || magnitudeOf(shortest) === magnitudeOf(text);
}

function fitsInteger(text: string): boolean {
  return text.length <= LONGEST_INTEGER && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

/** The kind of a number that the kernel left out as KIND_LONG_NUMBER. */
export function kindOfLongNumber(text: string): ValueKinds {
  const [, whole, fraction = "", exponent] = NUMBER.exec(text) as RegExpExecArray;
  const asInteger = fraction || exponent ? J.KIND_FRACTION : fitsInteger(text) ? J.KIND_INTEGER : BEYOND_INTEGER;
  const flags = asInteger | (exponent ? HAS_EXPONENT : 0) | (fitsDouble(text) ? 0 : BEYOND_DOUBLE);
  return { flags, wholeDigits: whole.length, scale: fraction.length };
}

export function typeOf({ flags, wholeDigits, scale }: ValueKinds): ColumnType {
  if (flags === J.KIND_BOOLEAN) return "boolean";
  if (flags === 0 || flags & (J.KIND_BOOLEAN | J.KIND_OTHER)) return "string";
  if (!(flags & (J.KIND_FRACTION | BEYOND_INTEGER))) return "integer";
  // Whole numbers of any size are better kept as decimals than as doubles.
  const fitsDecimal = !(flags & HAS_EXPONENT) && wholeDigits + scale <= MOST_DECIMAL_DIGITS;
  if (!(flags & BEYOND_DOUBLE) && (flags & J.KIND_FRACTION || !fitsDecimal)) return "double";
  if (!fitsDecimal) return "string";
  const size = { precision: MOST_DECIMAL_DIGITS, scale };
  const stored = { type: "FIXED_LEN_BYTE_ARRAY", type_length: DECIMAL_BYTES, repetition_type: "OPTIONAL" };
  const logical = { converted_type: "DECIMAL", logical_type: { type: "DECIMAL", ...size }, ...size };
  return { parquet: [{ name: "value", ...stored, ...logical }] };
}

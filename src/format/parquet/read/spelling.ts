// Chooses how the kernel turns a leaf's stored values into text, and says how long those texts get.
import * as P from "../../../kernel/parquet-read-layout.ts";
import type { Leaf } from "../shape.ts";

/** No number, date, interval or UUID has a longer text, apart from a decimal's scale. */
const LONGEST_FIXED_TEXT = 40;
/** A decimal has fewer digits than this for each stored byte. */
const GROWTH = 3;

export function spellingMethodOf({ kind, element: { type } }: Leaf): number {
  switch (kind.is) {
    case "integer":
      return kind.isSigned ? P.SPELL_SIGNED : P.SPELL_UNSIGNED;
    case "decimal":
      return type === "INT32" || type === "INT64" ? P.SPELL_SIGNED : P.SPELL_LONG_DECIMAL;
    case "timestamp":
      return type === "INT96" ? P.SPELL_INT96 : P.SPELL_TIMESTAMP;
    default:
      return METHODS[kind.is];
  }
}

const METHODS = {
  boolean: P.SPELL_BOOLEAN,
  float: P.SPELL_FLOAT,
  date: P.SPELL_DATE,
  time: P.SPELL_TIME,
  interval: P.SPELL_INTERVAL,
  uuid: P.SPELL_UUID,
  string: P.SPELL_STRING,
  binary: P.SPELL_BASE64,
};

const USUAL_TEXT_BYTES = {
  boolean: 5,
  integer: 5,
  float: 10,
  decimal: 8,
  date: 10,
  time: 12,
  timestamp: 24,
  interval: 12,
  uuid: 36,
  string: 0,
  binary: 0,
};

/** A guess at the size of a value's text, or 0 if that depends on the stored size. */
export function usualTextBytes({ kind }: Leaf): number {
  return USUAL_TEXT_BYTES[kind.is];
}

/** The most that the texts of `count` values take, which are stored in `storedBytes`. Strings stay where they are. */
export function mostTextBytes({ kind }: Leaf, count: number, storedBytes: number): number {
  if (kind.is === "string") return 0;
  if (kind.is === "binary") return Math.ceil(storedBytes / 3 + count) * 4;
  return count * LONGEST_FIXED_TEXT + (kind.is === "decimal" ? count * kind.scale + GROWTH * storedBytes : 0);
}

/** The table that the kernel spells floats with: the leading 128 bits of each power of ten, rounded up. */
export function powersOfTen(): Uint8Array {
  const halves = new BigUint64Array(2 * (P.GREATEST_POWER - P.LEAST_POWER + 1));
  for (let exponent = P.LEAST_POWER, at = 0; exponent <= P.GREATEST_POWER; exponent++) {
    const shift = 127 - Math.floor(exponent * Math.log2(10));
    const top = (10n ** BigInt(Math.max(0, exponent))) << BigInt(Math.max(0, shift));
    const bottom = (10n ** BigInt(Math.max(0, -exponent))) << BigInt(Math.max(0, -shift));
    const leading = (top + bottom - 1n) / bottom;
    halves[at++] = leading;
    halves[at++] = leading >> 64n;
  }
  return new Uint8Array(halves.buffer);
}

// Turns a value's text into its PLAIN encoding. This defines which texts each type accepts. The kernel reads the usual
// spellings faster, and leaves all others to these functions.
import type { Leaf } from "../shape.ts";
import { parseClock, parseDate, parseTimestamp, unitsOf } from "./parse-time.ts";

/** Writes a value at `at` and returns its end, or returns undefined if the text does not fit the type. */
export type ValueParser = (text: string, out: Buffer, at: number) => number | undefined;

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const NOT_FINITE = /^([+-]?)(?:(nan)|inf|infinity)$/i;
const INTERVAL = /^P(\d+)M(\d+)DT(\d+)(?:\.(\d+))?S$/;
const BOOLEANS = new Map([
  ...["true", "t", "yes", "y", "1"].map((text) => [text, 1] as const),
  ...["false", "f", "no", "n", "0"].map((text) => [text, 0] as const),
]);
/** No stored type holds more digits, and an exponent could otherwise ask for millions. */
const MOST_DIGITS = 10_000;
const SIZE_BYTES = 4;
const DAY_NANOSECONDS = 86_400_000_000_000n;
const JULIAN_DAY_OF_1970 = 2_440_588n;
const WIDTHS = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 };

/** The bytes of each value, or 0 if each follows its size. A boolean takes a byte until its page is written. */
export function widthOf({ element: { type = "BYTE_ARRAY", type_length: length = 0 } }: Leaf): number {
  return type === "FIXED_LEN_BYTE_ARRAY" ? length : WIDTHS[type];
}

/** The number times 10 to the power of `scale`, if that is whole. */
export function parseScaled(text: string, scale: number): bigint | undefined {
  const [, sign, whole, fraction = "", exponent = "0"] = NUMBER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = whole + fraction;
  const kept = Math.max(0, whole.length + Number(exponent) + scale);
  if (kept > MOST_DIGITS || /[^0]/.test(digits.slice(kept))) return undefined;
  return BigInt(`${sign}0${digits.slice(0, kept).padEnd(kept, "0")}`);
}

export function parseDouble(text: string): number | undefined {
  if (NUMBER.test(text)) return Number.isFinite(Number(text)) ? Number(text) : undefined;
  const [matched, sign, nan] = NOT_FINITE.exec(text) ?? [];
  if (!matched) return undefined;
  return nan ? Number.NaN : Number(`${sign}Infinity`);
}

export function parseBoolean(text: string): number | undefined {
  return BOOLEANS.get(text.toLowerCase());
}

function writeLowestFirst(value: bigint, out: Buffer, at: number, width: number): number {
  if (width > 8) return writeLowestFirst(value >> 64n, out, writeLowestFirst(value, out, at, 8), width - 8);
  return width === 4
    ? out.writeUInt32LE(Number(BigInt.asUintN(32, value)), at)
    : out.writeBigUInt64LE(BigInt.asUintN(64, value), at);
}

/** With a width of 0, the value takes the fewest bytes that hold it, after its size. */
function writeHighestFirst(value: bigint, out: Buffer, at: number, width: number): number | undefined {
  const needed = Math.ceil(((value < 0n ? ~value : value).toString(2).length + 1) / 8);
  const size = width || needed;
  if (needed > size) return undefined;
  const start = width ? at : out.writeUInt32LE(size, at);
  const hex = BigInt.asUintN(8 * size, value).toString(16);
  return start + out.write(hex.padStart(2 * size, "0"), start, "hex");
}

function writeInt96(nanoseconds: bigint, out: Buffer, at: number): number {
  const ofDay = ((nanoseconds % DAY_NANOSECONDS) + DAY_NANOSECONDS) % DAY_NANOSECONDS;
  const day = (nanoseconds - ofDay) / DAY_NANOSECONDS + JULIAN_DAY_OF_1970;
  return writeLowestFirst(day, out, out.writeBigInt64LE(ofDay, at), 4);
}

function writeFloat(value: number, out: Buffer, at: number, bits: number): number {
  if (bits === 64) return out.writeDoubleLE(value, at);
  if (bits === 32) return out.writeFloatLE(value, at);
  return out.writeUInt16LE(new Uint16Array(Float16Array.of(value).buffer)[0], at);
}

function writeInterval(text: string, out: Buffer, at: number): number | undefined {
  const [, months, days, seconds, fraction = ""] = INTERVAL.exec(text) ?? [];
  if (seconds === undefined) return undefined;
  const parts = [months, days, unitsOf(BigInt(seconds), fraction, 3)];
  return parts.reduce<number>((next, part) => out.writeUInt32LE(Number(part), next), at);
}

/** Joins a function that reads a text, without the spaces around it, to one that writes what it read. */
function parser<Value>(
  parse: (text: string) => Value | undefined,
  write: (value: Value, out: Buffer, at: number) => number | undefined,
): ValueParser {
  return (text, out, at) => {
    const value = parse(text.trim());
    return value === undefined ? undefined : write(value, out, at);
  };
}

export function parserOf(leaf: Leaf): ValueParser {
  const { kind, element } = leaf;
  const width = widthOf(leaf);
  const writeInteger = (value: bigint | number, out: Buffer, at: number): number | undefined => {
    const cut = kind.is === "integer" && !kind.isSigned ? BigInt.asUintN : BigInt.asIntN;
    const whole = BigInt(value);
    return cut(8 * width, whole) === whole ? writeLowestFirst(whole, out, at, width) : undefined;
  };
  switch (kind.is) {
    case "boolean":
      return parser(parseBoolean, (value, out, at) => out.writeUInt8(value, at));
    case "integer":
      return parser((text) => parseScaled(text, 0), writeInteger);
    case "float":
      return parser(parseDouble, (value, out, at) => writeFloat(value, out, at, kind.bits));
    case "decimal": {
      const beyond = 10n ** BigInt(kind.precision);
      const isInteger = element.type === "INT32" || element.type === "INT64";
      return parser(
        (text) => parseScaled(text, kind.scale),
        (value, out, at) => {
          if (value >= beyond || value <= -beyond) return undefined;
          return isInteger ? writeInteger(value, out, at) : writeHighestFirst(value, out, at, width);
        },
      );
    }
    case "date":
      return parser(parseDate, writeInteger);
    case "time":
      return parser((text) => parseClock(text.replace(/Z$/, ""), kind.digits), writeInteger);
    case "timestamp":
      return parser(
        (text) => parseTimestamp(text, kind.digits, kind.isUtc),
        element.type === "INT96" ? writeInt96 : writeInteger,
      );
    case "interval":
      return writeInterval;
    case "uuid":
      // The kernel reads every valid one.
      return () => undefined;
    default: {
      const encoding = kind.is === "string" ? "utf8" : "base64";
      if (width > 0) return (text, out, at) => at + out.write(text, at, width, encoding);
      return (text, out, at) => {
        const size = out.write(text, at + SIZE_BYTES, encoding);
        return out.writeUInt32LE(size, at) + size;
      };
    }
  }
}

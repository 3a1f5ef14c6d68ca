// The text forms of numbers and dates. A date is a number of days, which only its cell's format tells from any other.

const DAY_MS = 86_400_000;
/** Day 0 of each date system, in days since 1970. */
const EPOCH_1900 = -25569;
const EPOCH_1904 = -24107;
/** Excel counts a 29 February 1900 that never was, so the days before it are one off. */
const FALSE_LEAP_DAY = 60;
const FIRST_MS = Date.parse("0000-01-01");
const END_MS = Date.parse("+010000-01-01");
const INTEGER = /^(0|-?[1-9]\d*)$/;
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

/** What a number format shows a number as. */
export type NumberKind = "number" | "date" | "timestamp" | "time" | "duration";

/** The formats that a workbook need not define, as ranges of their ids. Those from 27 to 36 and from 50 are Asian. */
const BUILT_IN_KINDS: [first: number, last: number, kind: NumberKind][] = [
  [14, 17, "date"],
  [18, 21, "time"],
  [22, 22, "timestamp"],
  [27, 31, "date"],
  [32, 33, "time"],
  [34, 36, "date"],
  [45, 45, "time"],
  [46, 46, "duration"],
  [47, 47, "time"],
  [50, 58, "date"],
  [71, 74, "date"],
  [75, 76, "time"],
  [77, 77, "timestamp"],
  [78, 78, "time"],
  [79, 79, "duration"],
  [80, 80, "time"],
  [81, 81, "date"],
];
/** The parts of a format that are shown as they are, or that set padding. */
const LITERALS = /"[^"]*"|[\\_*]./g;
/** A colour, a currency, a locale or a condition. */
const BRACKETS = /\[[^[\]]*\]/g;

export function builtInKind(id: number): NumberKind {
  return BUILT_IN_KINDS.find(([first, last]) => id >= first && id <= last)?.[2] ?? "number";
}

/** `code` is a number format such as `yyyy-mm-dd` or `#,##0.00`. */
export function kindOfFormat(code: string): NumberKind {
  const bare = code.toLowerCase().replace(LITERALS, "");
  if (/\[(h+|m+|s+)\]/.test(bare)) return "duration";
  const [symbols] = bare.replace(BRACKETS, "").split(";");
  // Some writers leave a unit unquoted, as in `0.00 USD`. In a time, zeros only follow the seconds.
  if (/[0#?]|general|standard/.test(symbols.replace(/s[.,]0+/, "s"))) return "number";
  if (/[hs]/.test(symbols)) return /[yd]|mmm/.test(symbols) ? "timestamp" : "time";
  return /[ymd]/.test(symbols) ? "date" : "number";
}

function digits(value: number, count: number): string {
  return String(Math.floor(value)).padStart(count, "0");
}

/** Hours, minutes and seconds, without trailing zeros in the fraction. */
function clockText(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const fraction = ms % 1000 === 0 ? "" : String((ms % 1000) / 1000).slice("0".length);
  return `${digits(seconds / 3600, 2)}:${digits((seconds / 60) % 60, 2)}:${digits(seconds % 60, 2)}${fraction}`;
}

/** This takes a fraction of the time of `toISOString`. */
function calendarText(date: Date): string {
  return `${digits(date.getUTCFullYear(), 4)}-${digits(date.getUTCMonth() + 1, 2)}-${digits(date.getUTCDate(), 2)}`;
}

/** Gives the whole value, even where the format shows only a part. Undefined if the year does not have four digits. */
function dateText(days: number, kind: NumberKind, is1904: boolean): string | undefined {
  // A day's fraction has rounding errors, and Excel shows nothing finer than milliseconds.
  const ms = Math.round(days * DAY_MS);
  const day = Math.floor(ms / DAY_MS);
  const epoch = is1904 ? EPOCH_1904 : EPOCH_1900 + Number(day >= 0 && day < FALSE_LEAP_DAY);
  const instant = ms + epoch * DAY_MS;
  if (!(instant >= FIRST_MS && instant < END_MS)) return undefined;
  if (kind === "duration") return (ms < 0 ? "-" : "") + clockText(Math.abs(ms));
  if (kind === "time" && day === 0) return clockText(ms);
  const isFalseLeapDay = !is1904 && day === FALSE_LEAP_DAY;
  const date = isFalseLeapDay ? "1900-02-29" : calendarText(new Date(instant));
  return kind === "date" && ms % DAY_MS === 0 ? date : `${date}T${clockText(ms - day * DAY_MS)}`;
}

/** The text of a cell that holds a number. Excel stores 19.99 as 19.989999999999998, so fractions are spelt anew. */
export function numberText(stored: string, kind: NumberKind, is1904: boolean): string {
  const isInteger = INTEGER.test(stored);
  if (isInteger && kind === "number") return stored;
  const value = DECIMAL.test(stored) ? Number(stored) : Number.NaN;
  if (!Number.isFinite(value)) return stored;
  const date = kind === "number" ? undefined : dateText(value, kind, is1904);
  // `String` caches its results, which then pile up in V8's old generation.
  return date ?? (isInteger ? stored : JSON.stringify(value));
}

/** The text of a cell that holds a date as ISO 8601, as strict workbooks do. */
export function isoDateText(stored: string, kind: NumberKind): string {
  const text = stored.replace(/(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)/, "$1");
  return kind === "date" ? text.replace(/T00:00:00$/, "") : text;
}

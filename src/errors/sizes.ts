import { UsageError } from "./errors.ts";
import { quote } from "./wording.ts";

export const KB = 1024;
export const MB = 1024 * KB;

const UNITS = ["", "K", "M", "G", "T"];

/** Reads a size such as `256M`, `1.5 GB` or a number of bytes. Units are binary. */
export function parseSize(size: string | number, option: string): number {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?) *(?:([KMGT])I?)?B?$/.exec(String(size).trim().toUpperCase()) ?? [];
  const bytes = Math.floor(Number(digits) * KB ** UNITS.indexOf(unit));
  if (!(bytes > 0)) throw new UsageError(`${option} takes a size such as 256M or 2G, not ${quote(String(size))}`);
  return bytes;
}

export function formatSize(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / KB ** power).toFixed(1))} ${UNITS[power]}B`;
}

/** Reads a whole number of at least `min`. */
export function parseCount(count: string | number, option: string, min: number): number {
  if (/^\d{1,15}$/.test(String(count).trim()) && Number(count) >= min) return Number(count);
  throw new UsageError(`${option} takes a whole number from ${min}, not ${quote(String(count))}`);
}

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, value));
}

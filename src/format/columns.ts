import { closest } from "fastest-levenshtein";
import { UsageError } from "../errors/errors.ts";
import { quote, withCommas } from "../errors/wording.ts";
import { composed, trimSpaces } from "../kernel/unicode.ts";

const LISTED_COLUMNS = 20;
const COMPARED_CHARACTERS = 200;

/** Normalises a name for matching: ignores case, surrounding spaces and Unicode normalisation form. */
export function looseName(name: string): string {
  return composed(trimSpaces(name).toLowerCase());
}

/** Whether a column is given by a number, which is its position from 1 unless a column has that name. */
export function isPosition(column: string): boolean {
  return /^\s*\d+\s*$/.test(column);
}

/** Finds a table's columns by name: exactly, or else ignoring outer spaces, or else ignoring case too. */
export class ColumnFinder {
  private readonly exact = new Map<string, number[]>();
  private readonly loose = new Map<string, number[]>();
  readonly table: string;
  readonly names: readonly string[];

  /** `table` is what messages call the table. */
  constructor(table: string, names: readonly string[]) {
    this.table = table;
    this.names = names;
    names.forEach((name, column) => {
      this.exact.getOrInsert(name, []).push(column);
      this.loose.getOrInsert(looseName(name), []).push(column);
    });
  }

  /** Every column that matches the name. */
  matches(name: string): number[] {
    const exact = this.exact.get(name);
    if (exact) return exact;
    const loose = this.loose.get(looseName(name)) ?? [];
    const sameCase = loose.filter((column) => trimSpaces(this.names[column]) === trimSpaces(name));
    return sameCase.length > 0 ? sameCase : loose;
  }

  /** The only column that matches the name. `advice` is appended to the error if none does. */
  find(name: string, advice = ""): number {
    const columns = this.matches(name);
    if (columns.length === 1) return columns[0];
    if (columns.length === 0) throw this.unknown(name, advice);
    const positions = columns.slice(0, LISTED_COLUMNS).map((column) => column + 1);
    throw new UsageError(
      `${this.table}: ${quote(name)} matches columns ${positions.join(" and ")}; give the position of one`,
    );
  }

  /** Like `find`, but also accepts a position from 1. A matching name takes precedence. */
  findByNameOrPosition(column: string, advice = ""): number {
    const position = isPosition(column) && this.matches(column).length === 0 ? Number(column) : 0;
    return position >= 1 && position <= this.names.length ? position - 1 : this.find(column, advice);
  }

  private unknown(name: string, advice: string): UsageError {
    const shorten = (text: string): string => looseName(text).slice(0, COMPARED_CHARACTERS);
    const candidates = this.names.map(shorten);
    const nearest = this.names[candidates.indexOf(closest(shorten(name), candidates))];
    const guess = nearest === undefined ? "" : `; the nearest is ${quote(nearest)}`;
    return new UsageError(`${this.table} has no column ${quote(name)}${guess}${advice}\n${this.list()}`);
  }

  list(): string {
    const more = this.names.length - LISTED_COLUMNS;
    const listed = this.names.slice(0, LISTED_COLUMNS).map(quote).join(", ");
    return `its columns are ${listed || "unnamed"}${more > 0 ? ` and ${withCommas(more)} more` : ""}`;
  }
}

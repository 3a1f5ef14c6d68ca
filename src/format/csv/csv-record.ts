import { withCommas } from "../../errors/wording.ts";
import { ColumnFinder } from "../columns.ts";
import type { RowBatch } from "../row-batch.ts";

/** A file's column names. Lookups are cached, since a mapper asks for the same few names on every row. */
export class CsvHeader {
  private readonly finder: ColumnFinder;
  private readonly cache: { name: string; column: number }[] = [];
  readonly names: readonly string[];

  constructor(names: readonly string[]) {
    this.names = names;
    this.finder = new ColumnFinder("the file", names);
  }

  columnOf(name: string): number {
    const { cache } = this;
    for (let i = 0; i < cache.length; i++) if (cache[i].name === name) return cache[i].column;
    const column = this.finder.find(name);
    cache.push({ name, column });
    return column;
  }
}

/** One row of a CSV file. Every field is text, without its quotes. */
export class CsvRecord {
  private readonly batch: Pick<RowBatch, "columns" | "field" | "fields">;
  private readonly row: number;
  private readonly header: CsvHeader;

  /** @internal */
  constructor(batch: Pick<RowBatch, "columns" | "field" | "fields">, row: number, header: CsvHeader) {
    this.batch = batch;
    this.row = row;
    this.header = header;
  }

  /** A record for a unit test, from its fields or from an object of them by name. */
  static of(fields: readonly string[] | Readonly<Record<string, string>>): CsvRecord {
    const values = Object.values(fields);
    const batch = {
      columns: values.length,
      field: (_row: number, column: number) => values[column],
      fields: () => [...values],
    };
    return new CsvRecord(batch, 0, new CsvHeader(Array.isArray(fields) ? [] : Object.keys(fields)));
  }

  get length(): number {
    return this.batch.columns;
  }

  /** The column names, or none if the file has none. */
  get names(): readonly string[] {
    return this.header.names;
  }

  /** A field by name, or by index from 0. */
  get(column: string | number): string {
    if (typeof column === "string") return this.batch.field(this.row, this.header.columnOf(column));
    if (column >>> 0 === column && column < this.length) return this.batch.field(this.row, column);
    throw new RangeError(`there is no field ${column}: the row has ${withCommas(this.length)}, counted from 0`);
  }

  toArray(): string[] {
    return this.batch.fields(this.row);
  }

  toString(): string {
    return this.toArray().join(",");
  }
}

import type { inspect } from "node:util";
import { withCommas } from "../../errors/wording.ts";
import { ColumnFinder } from "../columns.ts";
import type { RowBatch } from "../row-batch.ts";

/** A file's column names. Lookups are cached, since a mapper asks for the same few names on every row. */
export class CsvHeader {
  /** Whether a row has been asked for all its fields, as later rows then are likely to be. */
  isReadWhole = false;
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

type Rows = Pick<RowBatch, "columns" | "field" | "fields">;

function fieldsOf(this: CsvRecord): string[] {
  return this.toArray();
}

const LAZY_FIELDS = { enumerable: true, get: fieldsOf };
let lastSerial = 0;

/** One row of a CSV file. Every field is text, without its quotes. */
export class CsvRecord {
  /** The column names, or none if the file has none. */
  readonly names: readonly string[];
  declare private readonly serial?: number;
  declare private readonly fields?: string[];
  // The batch also holds other rows, so it is out of reach of whatever prints, copies or compares objects.
  readonly #batch: Rows;
  readonly #row: number;
  readonly #header: CsvHeader;
  readonly #decoded?: string[];

  /**
   * @internal Spreading, cloning and deep equality see only own properties, so `hasOwnFields` adds `fields` as one.
   * That would slow a mapper by a tenth. Its rows get a serial number instead, so that no two are deeply equal.
   */
  constructor(batch: Rows, row: number, header: CsvHeader, hasOwnFields = false) {
    this.names = header.names;
    this.#batch = batch;
    this.#row = row;
    this.#header = header;
    if (!hasOwnFields) this.serial = ++lastSerial;
    // Defining a getter is slow, so it is not done for fields that will be decoded anyway.
    else if (header.isReadWhole) this.fields = this.#decoded = batch.fields(row);
    else Object.defineProperty(this, "fields", LAZY_FIELDS);
  }

  /** A record for a unit test, from its fields or from an object of them by name. */
  static of(fields: readonly string[] | Readonly<Record<string, string>>): CsvRecord {
    const values = Object.values(fields);
    const batch = {
      columns: values.length,
      field: (_row: number, column: number) => values[column],
      fields: () => [...values],
    };
    return new CsvRecord(batch, 0, new CsvHeader(Array.isArray(fields) ? [] : Object.keys(fields)), true);
  }

  get length(): number {
    return this.#batch.columns;
  }

  /** A field by name, or by index from 0. */
  get(column: string | number): string {
    if (typeof column === "string") return this.#batch.field(this.#row, this.#header.columnOf(column));
    if (column >>> 0 === column && column < this.length) return this.#batch.field(this.#row, column);
    throw new RangeError(`there is no field ${column}: the row has ${withCommas(this.length)}, counted from 0`);
  }

  toArray(): string[] {
    this.#header.isReadWhole = true;
    return this.#decoded?.slice() ?? this.#batch.fields(this.#row);
  }

  toString(): string {
    return this.toArray().join(",");
  }

  /** The fields by name, or as an array unless every column has a name of its own. */
  toJSON(): Record<string, string> | string[] {
    const fields = this.toArray();
    if (new Set(this.names).size !== fields.length) return fields;
    return Object.fromEntries(fields.map((field, column) => [this.names[column], field]));
  }

  [Symbol.for("nodejs.util.inspect.custom")](_depth: number, options: object, show: typeof inspect): string {
    return `CsvRecord ${show(this.toJSON(), options)}`;
  }
}

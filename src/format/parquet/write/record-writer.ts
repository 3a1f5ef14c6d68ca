// Writes a job's records as Parquet: they become tagged rows, and each block of those a row group.
import { plural, quote } from "../../../errors/wording.ts";
import { type Kernel, Region } from "../../../kernel/kernel.ts";
import { TAG_NULL, TAG_STRING } from "../../../kernel/layout.ts";
import { DataOutput } from "../../../writable/data-output.ts";
import { unwrap } from "../../../writable/unwrap.ts";
import { CsvRecord } from "../../csv/csv-record.ts";
import type { RecordWriter } from "../../record-formats.ts";
import type { Column } from "../../table-output.ts";
import { shapeOf } from "../shape.ts";
import { footerOf, MAGIC } from "./footer.ts";
import { isPlainObject, type Speller, spellerOf } from "./job-types.ts";
import { type ParquetTable, RowGroupEncoder } from "./row-group.ts";
import { schemaOf } from "./schema.ts";

type Append = (bytes: Uint8Array) => void;

const ZERO = 0x30;

/** Whether an item is a whole number from 0 to below 2^31. */
function isSmallCount(item: unknown): item is number {
  return typeof item === "number" && item >= 0 && (item | 0) === item;
}

/** Writes such a number's text without making a string, which takes several times as long. */
function writeDigits(out: DataOutput, value: number): void {
  let size = 1;
  for (let bound = 10; bound <= value; bound *= 10) size++;
  const start = out.claim(size);
  const { bytes } = out;
  for (let at = start + size - 1, rest = value | 0; at >= start; at--, rest = (rest / 10) | 0)
    bytes[at] = ZERO + (rest % 10);
}

/** Writes one output's part files in one thread, one after another. */
export class PartWriter implements RecordWriter {
  records = 0;
  private readonly kernel: Kernel;
  private readonly table: ParquetTable & { blockBytes: number };
  private readonly places: Map<string, number>;
  private readonly spellers: Speller[];
  private readonly areIntegers: boolean[];
  private readonly encoder: RowGroupEncoder;
  private readonly block: Region;
  private readonly rows = new DataOutput();
  /** The values of the record that is being written. Those not yet given are undefined. */
  private readonly values: unknown[];
  private heldRows = 0;
  private summaries: string[] = [];
  private append!: Append;

  constructor(columns: Column[], kernel: Kernel, blockBytes: number) {
    this.kernel = kernel;
    this.table = { columns, blockBytes };
    this.places = new Map(columns.map(({ name }, at) => [name, at]));
    const schema = schemaOf(columns);
    const shapes = schema.map(shapeOf);
    this.spellers = shapes.map((shape, at) => spellerOf(shape, schema[at][0].name));
    this.areIntegers = shapes.map((shape) => shape.is === "leaf" && shape.kind.is === "integer");
    this.values = columns.map(() => undefined);
    this.encoder = new RowGroupEncoder(this.table, kernel);
    this.block = new Region(kernel, 0, 2 * blockBytes);
  }

  /** Starts a part file. */
  open(append: Append): this {
    Object.assign(this, { append, records: 0, heldRows: 0, summaries: [] });
    this.rows.length = 0;
    append(MAGIC);
    return this;
  }

  write(key: unknown, value: unknown): void {
    const { rows, values, spellers, areIntegers } = this;
    const start = rows.length;
    try {
      this.gather(key, value);
      for (let column = 0; column < values.length; column++) {
        const field = values[column];
        const tag = rows.claim(1);
        rows.bytes[tag] = TAG_STRING;
        if (areIntegers[column] && isSmallCount(field)) writeDigits(rows, field);
        else {
          const text = spellers[column](field);
          if (text === undefined) rows.bytes[tag] = TAG_NULL;
          else rows.writeChars(text);
        }
      }
    } catch (error) {
      // The job may catch the error and continue, so discard the partial row.
      rows.length = start;
      throw error;
    }
    this.records++;
    this.heldRows++;
    if (rows.length >= this.table.blockBytes) this.flush();
  }

  close(): void {
    if (this.heldRows > 0) this.flush();
    this.append(footerOf(this.table, this.summaries));
  }

  /** Fills `values`: first by position, and then by name. */
  private gather(key: unknown, value: unknown): void {
    const { values } = this;
    for (let column = 0; column < values.length; column++) values[column] = undefined;
    const isKeyNamed = isPlainObject(key);
    const isValueNamed = isPlainObject(value);
    let count = isKeyNamed ? this.setNamed(key) : this.setNext(key, 0);
    if (isValueNamed) this.setNamed(value);
    else count = this.setNext(value, count);
    if (count > values.length || (count < values.length && !isKeyNamed && !isValueNamed)) {
      const remedy = "to leave a column null, write an array that holds null, or an object";
      throw new RangeError(
        `a row of ${plural(count, "field")} was written to ${plural(values.length, "column")}; ${remedy}`,
      );
    }
  }

  /** Gives an item's fields to the free columns from `column` on, and returns the column after them. */
  private setNext(item: unknown, column: number): number {
    if (item === undefined) throw new TypeError("undefined was written; for nothing, write NullWritable.get()");
    const plain = item instanceof CsvRecord ? item.toArray() : unwrap(item);
    if (plain === null) return column;
    if (!Array.isArray(plain)) return this.setFree(plain, column);
    return plain.reduce((next, field) => this.setFree(field ?? null, next), column);
  }

  private setFree(field: unknown, column: number): number {
    const { values } = this;
    while (values[column] !== undefined) column++;
    if (column < values.length) values[column] = field;
    return column + 1;
  }

  private setNamed(fields: Record<string, unknown>): 0 {
    for (const name in fields) {
      const column = this.places.get(name);
      if (column === undefined)
        throw new RangeError(`ParquetOutputFormat has no column ${quote(name)}; add it to \`columns\``);
      if (this.values[column] !== undefined) {
        throw new RangeError(
          `the key and the value both fill the column ${quote(name)}; write NullWritable.get() as the key`,
        );
      }
      this.values[column] = fields[name];
    }
    return 0;
  }

  private flush(): void {
    const { kernel, block, rows } = this;
    block.ensure(rows.length);
    kernel.bytes.set(rows.getData(), block.address);
    const { bytes, summary } = this.encoder.encode({
      start: block.address,
      end: block.address + rows.length,
      rows: this.heldRows,
    });
    this.summaries.push(summary);
    rows.length = this.heldRows = 0;
    this.append(bytes);
  }
}

import { LF } from "../kernel/layout.ts";
import { ArrayWritable } from "../writable/array-writable.ts";
import { DataOutput } from "../writable/data-output.ts";
import { NullWritable } from "../writable/null-writable.ts";
import { Text } from "../writable/text.ts";
import { parseDelimiter } from "./csv/csv-layout.ts";
import { csvLine } from "./csv/csv-line.ts";
import { CsvRecord } from "./csv/csv-record.ts";

function isAbsent(item: unknown): boolean {
  return item === null || item instanceof NullWritable;
}

function isPacked(item: unknown): item is Text {
  return item instanceof Text && item.isPacked;
}

function textOf(item: unknown): string {
  const text = item instanceof Text ? item.get() : item;
  if (typeof text === "string") return text;
  if (text === undefined) throw new TypeError("undefined was written; for nothing, write NullWritable.get()");
  if (item instanceof Object && item.toString === Object.prototype.toString) {
    throw new TypeError(`${item.constructor.name} has no toString(), so it cannot be written as text; add one`);
  }
  return String(text);
}

/** How a job's final keys and values become bytes. Output is UTF-8 with LF. */
export abstract class OutputFormat {
  /** @internal What each part file starts with. */
  preamble(): string {
    return "";
  }

  /** @internal */
  abstract write(key: unknown, value: unknown, output: DataOutput): void;
}

/** A line for each record: the key, a tab and the value, each as its `toString()`. */
export class TextOutputFormat extends OutputFormat {
  private readonly separator = new DataOutput();
  private lastValue = "";
  /** That value's bytes, once it has come twice: values often repeat in a row. */
  private readonly repeated = new DataOutput();

  constructor({ separator = "\t" }: { separator?: string } = {}) {
    super();
    this.separator.writeChars(separator);
  }

  /** @internal */
  write(key: unknown, value: unknown, output: DataOutput): void {
    const hasKey = !isAbsent(key);
    const hasValue = !isAbsent(value);
    if (hasKey) {
      if (isPacked(key)) key.writePacked(output);
      else output.writeChars(textOf(key));
    }
    if (hasKey && hasValue) output.writeAll(this.separator);
    if (isPacked(value)) value.writePacked(output);
    else if (hasValue) this.writeValue(textOf(value), output);
    if (hasKey || hasValue) output.writeByte(LF);
  }

  private writeValue(text: string, output: DataOutput): void {
    const { repeated } = this;
    if (text === this.lastValue) {
      if (repeated.length === 0) repeated.writeChars(text);
      output.writeAll(repeated);
    } else {
      this.lastValue = text;
      repeated.length = 0;
      output.writeChars(text);
    }
  }
}

function fieldsOf(item: unknown): string[] {
  if (isAbsent(item)) return [];
  if (item instanceof CsvRecord) return item.toArray();
  const list = item instanceof ArrayWritable ? item.get() : item;
  return Array.isArray(list) ? list.map((field) => (isAbsent(field) ? "" : textOf(field))) : [textOf(item)];
}

/** A CSV row for each record: the key's fields, then the value's. An array or a `CsvRecord` gives several. */
export class CsvOutputFormat extends OutputFormat {
  private readonly delimiter: string;
  private readonly header?: readonly string[];

  /** With `header`, every part file starts with those names. */
  constructor({ delimiter = ",", header }: { delimiter?: string; header?: readonly string[] } = {}) {
    super();
    this.delimiter = String.fromCharCode(parseDelimiter(delimiter, "CsvOutputFormat's `delimiter`"));
    this.header = header;
  }

  /** @internal */
  override preamble(): string {
    return this.header ? `${csvLine(this.header, this.delimiter)}\n` : "";
  }

  /** @internal */
  write(key: unknown, value: unknown, output: DataOutput): void {
    const fields = fieldsOf(key).concat(fieldsOf(value));
    if (this.header && fields.length !== this.header.length) {
      throw new RangeError(`a row of ${fields.length} fields was written under a header of ${this.header.length}`);
    }
    output.writeChars(csvLine(fields, this.delimiter));
    output.writeByte(LF);
  }
}

import { checkOptions } from "../../errors/arguments.ts";
import { LF } from "../../kernel/layout.ts";
import { ArrayWritable } from "../../writable/array-writable.ts";
import { OutputFormat, type RecordWriter } from "../record-formats.ts";
import { isAbsent, LineWriter, textOf } from "../text/text-output-format.ts";
import { csvLine, quotedLine } from "./csv-line.ts";
import { parseOutputDelimiter } from "./csv-options.ts";
import { CsvRecord } from "./csv-record.ts";

function fieldsOf(item: unknown): string[] {
  if (isAbsent(item)) return [];
  if (item instanceof CsvRecord) return item.toArray();
  const list = item instanceof ArrayWritable ? item.get() : item;
  return Array.isArray(list) ? list.map((field) => (isAbsent(field) ? "" : textOf(field))) : [textOf(item)];
}

class CsvWriter extends LineWriter {
  private readonly delimiter: string;
  private readonly header?: readonly string[];
  private readonly headerLine?: string;

  constructor(append: (bytes: Uint8Array) => void, delimiter: string, header?: readonly string[]) {
    super(append);
    this.delimiter = delimiter;
    this.header = header;
    if (!header) return;
    this.writeLine(header, null);
    this.headerLine = csvLine(fieldsOf(header), delimiter);
  }

  protected writeLine(key: unknown, value: unknown): void {
    const fields = fieldsOf(key).concat(fieldsOf(value));
    if (this.header && fields.length !== this.header.length) {
      throw new RangeError(`a row of ${fields.length} fields was written under a header of ${this.header.length}`);
    }
    const line = csvLine(fields, this.delimiter);
    // Readers skip an exact copy of the header.
    this.batch.writeChars(line === this.headerLine ? quotedLine(fields, this.delimiter) : line);
    this.batch.writeByte(LF);
  }
}

/** A CSV row for each record: the key's fields, then the value's. An array or a `CsvRecord` gives several. */
export class CsvOutputFormat extends OutputFormat {
  private readonly delimiter: string;
  private readonly header?: readonly string[];

  /** With `header`, every part file starts with those names. */
  constructor(options: { delimiter?: string; header?: readonly string[] } = {}) {
    super();
    checkOptions("CsvOutputFormat", options, { delimiter: "string", header: "object" });
    const { delimiter = ",", header } = options;
    this.delimiter = String.fromCharCode(parseOutputDelimiter(delimiter, "CsvOutputFormat's `delimiter`"));
    this.header = header;
  }

  /** @internal */
  createRecordWriter(append: (bytes: Uint8Array) => void): RecordWriter {
    return new CsvWriter(append, this.delimiter, this.header);
  }
}

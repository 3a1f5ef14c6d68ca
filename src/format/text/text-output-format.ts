import { KB } from "../../errors/sizes.ts";
import { LF } from "../../kernel/layout.ts";
import { DataOutput } from "../../writable/data-output.ts";
import { NullWritable } from "../../writable/null-writable.ts";
import { Text } from "../../writable/text.ts";
import { OutputFormat, type RecordWriter } from "../record-formats.ts";

const BATCH_BYTES = 128 * KB;

export function isAbsent(item: unknown): boolean {
  return item === null || item instanceof NullWritable;
}

export function textOf(item: unknown): string {
  const text = item instanceof Text ? item.get() : item;
  if (typeof text === "string") return text;
  if (text === undefined) throw new TypeError("undefined was written; for nothing, write NullWritable.get()");
  if (item instanceof Object && item.toString === Object.prototype.toString) {
    throw new TypeError(`${item.constructor.name} has no toString(), so it cannot be written as text; add one`);
  }
  return String(text);
}

/** Collects lines of UTF-8 into batches. */
export abstract class LineWriter implements RecordWriter {
  records = 0;
  protected readonly batch = new DataOutput(2 * BATCH_BYTES);
  private readonly append: (bytes: Uint8Array) => void;

  constructor(append: LineWriter["append"]) {
    this.append = append;
  }

  protected abstract writeLine(key: unknown, value: unknown): void;

  write(key: unknown, value: unknown): void {
    const { batch } = this;
    const start = batch.length;
    try {
      this.writeLine(key, value);
    } catch (error) {
      // The job may catch the error and continue, so discard the partial line.
      batch.length = start;
      throw error;
    }
    this.records++;
    if (batch.length >= BATCH_BYTES) this.flush();
  }

  close(): void {
    this.flush();
  }

  private flush(): void {
    this.append(this.batch.getData());
    this.batch.length = 0;
  }
}

class KeyValueWriter extends LineWriter {
  readonly separator = new DataOutput();
  private lastValue = "";
  /** The encoded `lastValue`, cached once it repeats, since consecutive records often have the same value. */
  private readonly repeated = new DataOutput();

  protected writeLine(key: unknown, value: unknown): void {
    const { batch } = this;
    const hasKey = !isAbsent(key);
    const hasValue = !isAbsent(value);
    if (hasKey) batch.writeChars(textOf(key));
    if (hasKey && hasValue) batch.writeAll(this.separator);
    if (hasValue) this.writeValue(textOf(value));
    if (hasKey || hasValue) batch.writeByte(LF);
  }

  private writeValue(text: string): void {
    const { batch, repeated } = this;
    if (text === this.lastValue) {
      if (repeated.length === 0) repeated.writeChars(text);
      batch.writeAll(repeated);
    } else {
      this.lastValue = text;
      repeated.length = 0;
      batch.writeChars(text);
    }
  }
}

/** A line of UTF-8 for each record: the key, a tab and the value, each as its `toString()`. */
export class TextOutputFormat extends OutputFormat {
  private readonly separator: string;

  constructor({ separator = "\t" }: { separator?: string } = {}) {
    super();
    this.separator = separator;
  }

  /** @internal */
  createRecordWriter(append: (bytes: Uint8Array) => void): RecordWriter {
    const writer = new KeyValueWriter(append);
    writer.separator.writeChars(this.separator);
    return writer;
  }
}

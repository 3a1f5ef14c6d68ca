import { checkOptions, describeArgument } from "../../errors/arguments.ts";
import { UsageError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import { CR, LF } from "../../kernel/layout.ts";
import { DataOutput } from "../../writable/data-output.ts";
import { NullWritable } from "../../writable/null-writable.ts";
import { Text } from "../../writable/text.ts";
import { FormatSetting, type FormatSettings, OutputFormat, type RecordWriter } from "../record-formats.ts";

const BATCH_BYTES = 128 * KB;
const LINE_BREAK = /[\n\r]/;
/** The lowest bit, and the highest bit, of each of a word's four bytes. */
const LOW_BITS = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;

/** Whether the bytes from `start` on hold LF or CR. Testing four at a time is faster than searching the strings. */
function hasLineBreak({ view, length }: DataOutput, start: number): boolean {
  // Clears the spare word, into which the last word may reach.
  view.setInt32(length, 0);
  let zeroBytes = 0;
  for (let at = start; at < length; at += 4) {
    const word = view.getInt32(at, true);
    const lf = word ^ (LF * LOW_BITS);
    const cr = word ^ (CR * LOW_BITS);
    // Subtracting 1 sets a high bit that was clear only if a byte was 0.
    zeroBytes |= ((lf - LOW_BITS) & ~lf) | ((cr - LOW_BITS) & ~cr);
  }
  return (zeroBytes & HIGH_BITS) !== 0;
}

function lineBreakIn(key: unknown, value: unknown): Error {
  const [role, item] = !isAbsent(key) && LINE_BREAK.test(textOf(key)) ? ["key", key] : ["value", value];
  const remedy = "replace it, call write() once for each line, or use CsvOutputFormat, which quotes it";
  return new RangeError(`the ${role} ${quote(textOf(item))} has a line break, which would split its record; ${remedy}`);
}

export function isAbsent(item: unknown): boolean {
  return item === null || item instanceof NullWritable;
}

export function textOf(item: unknown): string {
  const text = item instanceof Text ? item.get() : item;
  if (typeof text === "string") return text;
  if (text === undefined) throw new TypeError("undefined was written; for nothing, write NullWritable.get()");
  if (typeof text === "function") throw new TypeError(`${describeArgument(text)} was written instead of a value`);
  if (item instanceof Object && item.toString === Object.prototype.toString) {
    throw new TypeError(`${item.constructor.name} has no toString(), so it cannot be written as text; add one`);
  }
  // An array's own toString() would write an object in it as "[object Object]".
  if (Array.isArray(text)) for (const part of text) if (part instanceof Object) textOf(part);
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
    const start = batch.length;
    const hasKey = !isAbsent(key);
    const hasValue = !isAbsent(value);
    if (hasKey) batch.writeChars(textOf(key));
    if (hasKey && hasValue) batch.writeAll(this.separator);
    if (hasValue) this.writeValue(textOf(value));
    if (hasLineBreak(batch, start)) throw lineBreakIn(key, value);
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
  private readonly separator?: string;

  constructor(options: { separator?: string } = {}) {
    super();
    checkOptions("TextOutputFormat", options, { separator: "string" });
    this.separator = options.separator;
  }

  /** @internal */
  createRecordWriter(append: (bytes: Uint8Array) => void, settings: FormatSettings): RecordWriter {
    const separator = this.separator ?? settings.get(FormatSetting.outputSeparator, "\t");
    if (LINE_BREAK.test(separator)) throw new UsageError("the separator of TextOutputFormat cannot hold a line break");
    const writer = new KeyValueWriter(append);
    writer.separator.writeChars(separator);
    return writer;
  }
}

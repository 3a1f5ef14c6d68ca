import { checkOptions } from "../../errors/arguments.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import { LongWritable } from "../../writable/numbers.ts";
import type { NativeEncoding } from "../../writable/short-text.ts";
import { Text } from "../../writable/text.ts";
import type { Layout } from "../file-format.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import {
  FormatSetting,
  type FormatSettings,
  InputFormat,
  type InputOptions,
  type RecordReader,
} from "../record-formats.ts";
import type { RowBatch } from "../row-batch.ts";
import { TEXT_INPUT } from "./text-format.ts";
import { JOB_REMEDIES } from "./text-layout.ts";

export function offsetKey(batch: RowBatch, row: number): LongWritable {
  return new LongWritable(batch.offsetOf(row));
}

abstract class LineInputFormat<K> extends InputFormat<K, Text> {
  /** @internal */
  inspect(file: OpenFile, buffers: ReadBuffers, encoding: NativeEncoding): Promise<Layout> {
    return TEXT_INPUT.inspect(file, buffers, { encoding, remedies: JOB_REMEDIES });
  }
}

/** Every line, keyed by its byte offset. */
export class TextInputFormat extends LineInputFormat<LongWritable> {
  constructor(options: InputOptions = {}) {
    super(options);
    checkOptions("TextInputFormat", options, { encoding: "string" });
  }

  /** @internal */
  createRecordReader(): RecordReader<LongWritable, Text> {
    return { key: offsetKey, value: (batch, row) => new Text(batch.slice(batch.startOf(row), batch.endOf(row, 0))) };
  }
}

/** Every line, split at its first tab. It reads what `TextOutputFormat` wrote. */
export class KeyValueTextInputFormat extends LineInputFormat<Text> {
  override readonly options: InputOptions & { separator?: string };

  constructor(options: KeyValueTextInputFormat["options"] = {}) {
    super();
    checkOptions("KeyValueTextInputFormat", options, { encoding: "string", separator: "string" });
    this.options = options;
  }

  /** @internal */
  createRecordReader({ encoding }: Layout, settings: FormatSettings): RecordReader<Text, Text> {
    const { separator = settings.get(FormatSetting.inputSeparator, "\t") } = this.options;
    const bytes = Buffer.from(separator, encoding);
    // A separator that the encoding cannot express never matches, so search for a line feed, which no line contains.
    const wanted = bytes.toString(encoding) === separator ? bytes : Buffer.from("\n");
    let keyEnd = 0;
    return {
      key(batch, row) {
        keyEnd = batch.find(wanted, batch.startOf(row), batch.endOf(row, 0));
        return new Text(batch.slice(batch.startOf(row), keyEnd));
      },
      value(batch, row) {
        const end = batch.endOf(row, 0);
        return new Text(batch.slice(Math.min(end, keyEnd + wanted.length), end));
      },
    };
  }
}

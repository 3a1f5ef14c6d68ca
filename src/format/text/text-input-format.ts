import type { OpenFile } from "../../fs/file-ref.ts";
import { LongWritable } from "../../writable/numbers.ts";
import { Text } from "../../writable/text.ts";
import type { Layout, ReadOptions } from "../file-format.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import { InputFormat, type InputOptions, type RecordReader } from "../record-formats.ts";
import type { RowBatch } from "../row-batch.ts";
import { TEXT_INPUT } from "./text-format.ts";

export function offsetKey(batch: RowBatch, row: number): LongWritable {
  return new LongWritable(batch.offsetOf(row));
}

abstract class LineInputFormat<K> extends InputFormat<K, Text> {
  /** @internal */
  inspect(file: OpenFile, buffers: ReadBuffers, options: ReadOptions): Promise<Layout> {
    return TEXT_INPUT.inspect(file, buffers, options);
  }
}

/** Every line, keyed by its byte offset. */
export class TextInputFormat extends LineInputFormat<LongWritable> {
  /** @internal */
  createRecordReader(): RecordReader<LongWritable, Text> {
    return { key: offsetKey, value: (batch, row) => new Text(batch.slice(batch.startOf(row), batch.endOf(row, 0))) };
  }
}

/** Every line, cut at its first tab. It reads what `TextOutputFormat` wrote. */
export class KeyValueTextInputFormat extends LineInputFormat<Text> {
  override readonly options: InputOptions & { separator?: string };

  constructor(options: KeyValueTextInputFormat["options"] = {}) {
    super();
    this.options = options;
  }

  /** @internal */
  createRecordReader({ encoding }: Layout): RecordReader<Text, Text> {
    const { separator = "\t" } = this.options;
    const bytes = Buffer.from(separator, encoding);
    // No line holds a separator that its encoding lacks, just as none holds a line feed.
    const wanted = bytes.toString(encoding) === separator ? bytes : Buffer.from("\n");
    let cut = 0;
    return {
      key(batch, row) {
        cut = batch.find(wanted, batch.startOf(row), batch.endOf(row, 0));
        return new Text(batch.slice(batch.startOf(row), cut));
      },
      value(batch, row) {
        const end = batch.endOf(row, 0);
        return new Text(batch.slice(Math.min(end, cut + wanted.length), end));
      },
    };
  }
}

import { checkOptions } from "../../errors/arguments.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import type { LongWritable } from "../../writable/numbers.ts";
import type { Layout } from "../file-format.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import { InputFormat, type InputOptions, type RecordReader } from "../record-formats.ts";
import { offsetKey } from "../text/text-input-format.ts";
import { JOB_REMEDIES } from "../text/text-layout.ts";
import { JSON_INPUT } from "./json-format.ts";
import type { JsonLayout } from "./json-layout.ts";
import { type JsonObject, ValueBuilder } from "./value-builder.ts";

/** Every object of a JSON Lines file or of a JSON array, keyed by its byte offset. `Row` is not checked. */
export class JsonLinesInputFormat<Row extends object = JsonObject> extends InputFormat<LongWritable, Row> {
  /** @internal */
  override readonly fileFormat: string = "jsonl";

  constructor(options: InputOptions = {}) {
    super(options);
    checkOptions("JsonLinesInputFormat", options, { encoding: "string" });
  }

  /** @internal */
  async inspect(file: OpenFile, buffers: ReadBuffers): Promise<Layout> {
    const layout = await JSON_INPUT.inspect(file, buffers, { encoding: "utf8", remedies: JOB_REMEDIES });
    return { ...layout, columns: 1, keepsRowsWhole: true } as JsonLayout;
  }

  /** @internal */
  createRecordReader(): RecordReader<LongWritable, Row> {
    const builder = new ValueBuilder();
    return { key: offsetKey, value: (batch, row) => builder.build(batch, row) as Row };
  }
}

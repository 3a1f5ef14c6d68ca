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

/** A whole number is a `bigint` if a `number` cannot be trusted with it. */
export type JsonValue = string | number | bigint | boolean | null | JsonValue[] | JsonObject;
export type JsonObject = { [field: string]: JsonValue };

/** No whole number with fewer digits is beyond 2^53. The kernel has removed the white space before a value. */
const LONG_INTEGER = /[:,[]-?\d{16}/;
const INTEGER = /^-?\d+$/;

function keepDigits(_name: string, value: unknown, { source = "" }: { source?: string } = {}): unknown {
  return typeof value === "number" && !Number.isSafeInteger(value) && INTEGER.test(source) ? BigInt(source) : value;
}

/** A reviver makes parsing several times slower, so only rows that may need it get one. */
function parseRow(text: string): unknown {
  return LONG_INTEGER.test(text) ? JSON.parse(text, keepDigits) : JSON.parse(text);
}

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
    return { key: offsetKey, value: (batch, row) => parseRow(batch.field(row, 0)) as Row };
  }
}

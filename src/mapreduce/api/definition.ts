import type { InputFormat, OutputFormat } from "../../format/record-formats.ts";
import type { Class, Writable, WritableComparable } from "../../writable/writable.ts";
import type { Mapper } from "./mapper.ts";
import type { Partitioner } from "./partitioner.ts";
import type { Reducer } from "./reducer.ts";
import type { WritableComparator } from "./writable-comparator.ts";

export type AnyMapper = Mapper<unknown, unknown, unknown, unknown>;
export type AnyReducer = Reducer<unknown, unknown, unknown, unknown>;

/** An input path. Without a format and a mapper of its own it has the job's. */
export interface InputPath {
  path: string;
  format?: InputFormat<unknown, unknown>;
  mapper?: Class<AnyMapper>;
}

/** What a `Job`'s setters recorded. The compiler checked the types at the setters; here they are erased. */
export interface JobDefinition {
  inputs: InputPath[];
  inputFormat: InputFormat<unknown, unknown>;
  mapper: Class<AnyMapper>;
  mapOutputKey?: Class<WritableComparable>;
  mapOutputValue?: Class<Writable>;
  combiner?: Class<AnyReducer>;
  partitioner?: Class<Partitioner<unknown, unknown>>;
  sortComparator?: Class<WritableComparator<WritableComparable>>;
  groupingComparator?: Class<WritableComparator<WritableComparable>>;
  reducer: Class<AnyReducer>;
  outputKey?: Class<unknown>;
  outputValue?: Class<unknown>;
  outputFormat?: OutputFormat;
  namedOutputs: ReadonlyMap<string, OutputFormat | undefined>;
  outputPath?: string;
  cacheFiles: string[];
}

/** A format is given as its class, as in Hadoop, or as an instance with options. */
export type Format<F> = F | Class<F>;

export function instanceOf<F extends object>(format: Format<F>): F {
  return typeof format === "function" ? new (format as Class<F>)() : format;
}

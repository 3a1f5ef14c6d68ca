import { describeArgument } from "../../errors/arguments.ts";
import { UsageError } from "../../errors/errors.ts";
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

/** The methods with which a subclass changes a format in Hadoop. */
const HADOOP_FORMAT_METHODS = [
  "isSplitable",
  "getSplits",
  "listStatus",
  "getRecordReader",
  "getRecordWriter",
  "getDefaultWorkFile",
  "getOutputCommitter",
  "checkOutputSpecs",
  "generateFileNameForKeyValue",
];

/** The format as an instance. It must be of the class `base`. */
export function instanceOf<F extends object>(base: abstract new () => object, format: Format<F>): F {
  const instance =
    typeof format === "function" && format.prototype instanceof base ? new (format as Class<F>)() : format;
  if (!(instance instanceof base)) throw new UsageError(`an ${base.name} is needed, not ${describeArgument(format)}`);
  const method = HADOOP_FORMAT_METHODS.find((name) => name in instance);
  if (!method) return instance as F;
  throw new UsageError(
    `${instance.constructor.name}.${method}() is never called; use a built-in format, with its options and settings`,
  );
}

/// <reference types="node" preserve="true" />

import { launchJob } from "./library/jobs.ts";
import { Job } from "./mapreduce/api/job.ts";

export { type Counter, type Counters, TaskCounter } from "./engine/metrics/counters.ts";
export type { Warning } from "./engine/metrics/task-metrics.ts";
export type { Progress } from "./engine/runner.ts";
export { DataError, EnvironmentError, JobError, MrjoinError, UsageError } from "./errors/errors.ts";
export { CsvInputFormat, type CsvInputOptions } from "./format/csv/csv-input-format.ts";
export { CsvOutputFormat } from "./format/csv/csv-output-format.ts";
export { CsvRecord } from "./format/csv/csv-record.ts";
export { JsonLinesInputFormat } from "./format/json/json-input-format.ts";
export { JsonLinesOutputFormat, type JsonLinesOutputOptions } from "./format/json/json-output-format.ts";
export type { JsonObject, JsonValue } from "./format/json/value-builder.ts";
export { ParquetInputFormat, type ParquetInputOptions } from "./format/parquet/read/parquet-input-format.ts";
export type { ParquetRow, ParquetValue } from "./format/parquet/read/typed-values.ts";
export {
  type ParquetColumnType,
  ParquetOutputFormat,
  type ParquetOutputOptions,
} from "./format/parquet/write/parquet-output-format.ts";
export type { InputFormat, InputOptions, OutputFormat } from "./format/record-formats.ts";
export { KeyValueTextInputFormat, TextInputFormat } from "./format/text/text-input-format.ts";
export { TextOutputFormat } from "./format/text/text-output-format.ts";
export type { JoinAccount, SideAccount } from "./join/account.ts";
export { UnmatchedError } from "./join/account.ts";
export type { Hint, KeyCount, Multiplied, UnmatchedKeys } from "./join/diagnose/findings.ts";
export type { JoinInput, JoinOptions, JoinOutput } from "./join/options.ts";
export { loadJob, loadJobs } from "./library/jobs.ts";
export { type JoinRows, join, joinRows } from "./library/join.ts";
export { Configuration } from "./mapreduce/api/configuration.ts";
export type { Context, FileSplit, MapContext, ReduceContext } from "./mapreduce/api/context.ts";
export { type AnyJob, type CompletionOptions, Job, type JobBuilder } from "./mapreduce/api/job.ts";
export { Mapper } from "./mapreduce/api/mapper.ts";
export { type CompressionCodec, GzipCodec, ZStandardCodec } from "./mapreduce/api/output-codecs.ts";
export { HashPartitioner, Partitioner } from "./mapreduce/api/partitioner.ts";
export { FileInputFormat, FileOutputFormat, MultipleInputs, MultipleOutputs } from "./mapreduce/api/paths.ts";
export { Reducer } from "./mapreduce/api/reducer.ts";
export { WritableComparator } from "./mapreduce/api/writable-comparator.ts";
export { JobDriver } from "./mapreduce/testing/job-driver.ts";
export { type DriverResult, MapDriver, ReduceDriver } from "./mapreduce/testing/task-drivers.ts";
export { ArrayWritable } from "./writable/array-writable.ts";
export { BooleanWritable } from "./writable/boolean-writable.ts";
export { BytesWritable } from "./writable/bytes-writable.ts";
export { DataInput } from "./writable/data-input.ts";
export { DataOutput } from "./writable/data-output.ts";
export { NullWritable } from "./writable/null-writable.ts";
export {
  DoubleWritable,
  FloatWritable,
  IntWritable,
  LongWritable,
  VIntWritable,
  VLongWritable,
} from "./writable/numbers.ts";
export { Text } from "./writable/text.ts";
export type { Writable, WritableComparable } from "./writable/writable.ts";

Job.launch = launchJob;

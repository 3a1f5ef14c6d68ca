/// <reference types="node" preserve="true" />
import { Job } from "./job/job.ts";
import { runJobs } from "./launch/job/run-job.ts";

export { DataError, EnvironmentError, JobError, MrjoinError, UsageError } from "./errors/errors.ts";
export { CsvRecord } from "./format/csv-record.ts";
export {
  CsvInputFormat,
  type CsvInputOptions,
  type InputFormat,
  type InputOptions,
  KeyValueTextInputFormat,
  TextInputFormat,
} from "./format/input-formats.ts";
export { CsvOutputFormat, type OutputFormat, TextOutputFormat } from "./format/output-formats.ts";
export { Configuration } from "./job/configuration.ts";
export type { Context, FileSplit, MapContext, ReduceContext } from "./job/context.ts";
export { type Counter, type Counters, TaskCounter } from "./job/counters.ts";
export { type AnyJob, type CompletionOptions, Job, type JobBuilder } from "./job/job.ts";
export { Mapper } from "./job/mapper.ts";
export { HashPartitioner, Partitioner } from "./job/partitioner.ts";
export { FileInputFormat, FileOutputFormat, MultipleInputs, MultipleOutputs } from "./job/paths.ts";
export { Reducer } from "./job/reducer.ts";
export type { Progress } from "./job/runner.ts";
export type { Warning } from "./job/tally.ts";
export { WritableComparator } from "./job/writable-comparator.ts";
export type { JoinAccount, SideAccount } from "./join/account.ts";
export { UnmatchedError } from "./join/account.ts";
export type { Hint, KeyCount, Multiplied, UnmatchedKeys } from "./join/findings/findings.ts";
export type { JoinInput, JoinOptions, JoinOutput } from "./join/options.ts";
export { loadJob, loadJobs } from "./launch/job/load-job.ts";
export { type JoinRows, join, joinRows } from "./launch/join/library.ts";
export { JobDriver } from "./testing/job-driver.ts";
export { type DriverResult, MapDriver, ReduceDriver } from "./testing/task-drivers.ts";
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

Job.launch = async (job, options) => (await runJobs([job], options))[0];

import type { Counters } from "../../engine/metrics/counters.ts";
import { TaskMetrics, type Warning } from "../../engine/metrics/task-metrics.ts";
import type { RunControl } from "../../engine/runner.ts";
import { checkOptions, wrongArgument } from "../../errors/arguments.ts";
import { UsageError } from "../../errors/errors.ts";
import { parseCount } from "../../errors/sizes.ts";
import { InputFormat, OutputFormat } from "../../format/record-formats.ts";
import { TextInputFormat } from "../../format/text/text-input-format.ts";
import type { LongWritable } from "../../writable/numbers.ts";
import type { Text } from "../../writable/text.ts";
import type { Class, Writable, WritableComparable } from "../../writable/writable.ts";
import { Configuration, Setting } from "./configuration.ts";
import { type Format, instanceOf, type JobDefinition } from "./definition.ts";
import { Mapper } from "./mapper.ts";
import { Partitioner } from "./partitioner.ts";
import { Reducer } from "./reducer.ts";
import { anyClass, subclassOf } from "./subclass.ts";
import { WritableComparator } from "./writable-comparator.ts";

/** Part files have five digits, and must sort by name. */
const MAX_REDUCERS = 100_000;

export interface CompletionOptions extends RunControl {
  /** Shows progress on a terminal, and prints the counters at the end. */
  verbose?: boolean;
  /** Prints the first records at each step of the shuffle, to standard error. */
  trace?: boolean;
  /** The path of an HTML report of the job. */
  report?: string;
}

const COMPLETION_TYPES = {
  verbose: "boolean",
  trace: "boolean",
  report: "string",
  signal: "object",
  onProgress: "function",
  onNote: "function",
} as const;

/** A job without its type parameters, which matter only while it is built. */
export type AnyJob = Pick<
  Job,
  "getJobName" | "getConfiguration" | "getNumReduceTasks" | "waitForCompletion" | "getCounters" | "getWarnings"
> & { setNumReduceTasks(count: number): AnyJob };

/** The default export of a job module. It returns one job, or several that run in turn. */
export type JobBuilder = (args: string[], conf: Configuration) => AnyJob | AnyJob[] | Promise<AnyJob | AnyJob[]>;

/** @internal How another thread builds the same job. */
export interface JobOrigin {
  /** The module's path, and its code as one bundle. */
  path: string;
  code: string;
  /** The paths of the module and of the files that it imports. */
  sources: string[];
  args: string[];
  conf: [string, string][];
  /** The job's index among those that the module returns. */
  position: number;
}

/**
 * A MapReduce job. `K` and `V` are what its mappers write; the compiler checks the mappers, the combiner, the
 * partitioner, the comparators and the reducer against them. `VIn` and `KIn` are what its input format yields.
 */
export class Job<in out K = never, in out V = never, in out VIn = Text, in out KIn = LongWritable> {
  /** @internal Set by the package's entry, since this layer knows no runner. */
  static launch: (job: Job, options: CompletionOptions) => Promise<TaskMetrics>;

  /** @internal */
  readonly definition: JobDefinition = {
    inputs: [],
    inputFormat: new TextInputFormat(),
    mapper: Mapper,
    reducer: Reducer,
    namedOutputs: new Map(),
    cacheFiles: [],
  };
  /** @internal Only a job loaded from a module has one. */
  origin?: JobOrigin;
  private readonly conf: Configuration;
  private metrics = new TaskMetrics();
  private name!: string;

  /** The job keeps a copy of `conf`. */
  constructor(conf: Configuration = new Configuration(), name?: string) {
    this.conf = new Configuration(conf);
    this.setJobName(name ?? this.conf.get(Setting.jobName, "job"));
  }

  static getInstance<K = never, V = never, VIn = Text, KIn = LongWritable>(
    conf?: Configuration,
    name?: string,
  ): Job<K, V, VIn, KIn> {
    return new Job(conf, name);
  }

  getJobName(): string {
    return this.name;
  }

  setJobName(name: string): this {
    if (typeof name !== "string") throw wrongArgument("a job", "a string as its name", name);
    this.name = name;
    return this;
  }

  getConfiguration(): Configuration {
    return this.conf;
  }

  setInputFormatClass(format: Format<InputFormat<KIn, VIn>>): this {
    return this.define({ inputFormat: instanceOf(InputFormat, format) });
  }

  setMapperClass(mapper: Class<Mapper<KIn, VIn, K, V>>): this {
    return this.define({ mapper: subclassOf(Mapper, mapper) });
  }

  setMapOutputKeyClass(key: Class<K & WritableComparable>): this {
    return this.define({ mapOutputKey: anyClass(key) });
  }

  setMapOutputValueClass(value: Class<V & Writable>): this {
    return this.define({ mapOutputValue: anyClass(value) });
  }

  /** The combiner may run any number of times on the values of a key, or not at all. */
  setCombinerClass(combiner: Class<Reducer<K, V, K, V>>): this {
    return this.define({ combiner: subclassOf(Reducer, combiner) });
  }

  setPartitionerClass(partitioner: Class<Partitioner<K, V>>): this {
    return this.define({ partitioner: subclassOf(Partitioner, partitioner) });
  }

  /** The order in which keys reach a reducer. */
  setSortComparatorClass(comparator: Class<WritableComparator<K & WritableComparable>>): this {
    return this.define({ sortComparator: subclassOf(WritableComparator, comparator) });
  }

  /** Which keys share one call of `reduce`. */
  setGroupingComparatorClass(comparator: Class<WritableComparator<K & WritableComparable>>): this {
    return this.define({ groupingComparator: subclassOf(WritableComparator, comparator) });
  }

  setReducerClass(reducer: Class<Reducer<K, V, unknown, unknown>>): this {
    return this.define({ reducer: subclassOf(Reducer, reducer) });
  }

  /** 0 makes the job map-only. The default is 1. */
  setNumReduceTasks(count: number): this {
    this.conf.set(Setting.reducers, parseCount(count, "setNumReduceTasks", 0));
    return this;
  }

  getNumReduceTasks(): number {
    const count = parseCount(this.conf.get(Setting.reducers, "1"), "--reducers", 0);
    if (count <= MAX_REDUCERS) return count;
    throw new UsageError(`--reducers can be at most ${MAX_REDUCERS}, as each writes a file`);
  }

  /** As in Hadoop, also the map output's key class unless that is set. */
  setOutputKeyClass(key: Class<unknown>): this {
    return this.define({ outputKey: anyClass(key) });
  }

  /** As in Hadoop, also the map output's value class unless that is set. */
  setOutputValueClass(value: Class<unknown>): this {
    return this.define({ outputValue: anyClass(value) });
  }

  setOutputFormatClass(format: Format<OutputFormat>): this {
    return this.define({ outputFormat: instanceOf(OutputFormat, format) });
  }

  /** A file that every task can open, wherever it runs. See `context.getCacheFiles`. */
  addCacheFile(path: string, ...more: never[]): this {
    if (typeof path !== "string") throw wrongArgument("addCacheFile()", "a path", path);
    if (more.length > 0) throw new UsageError("addCacheFile() takes one path; call it once for each");
    return this.define({ cacheFiles: [...this.definition.cacheFiles, path] });
  }

  /** Runs the job, and resolves to true as in Hadoop. A failure rejects instead of resolving to false. */
  async waitForCompletion(options: boolean | CompletionOptions = false): Promise<true> {
    const completion = typeof options === "boolean" ? { verbose: options } : options;
    checkOptions("waitForCompletion()", completion, COMPLETION_TYPES);
    this.metrics = await Job.launch(this as unknown as Job, completion);
    return true;
  }

  getCounters(): Counters {
    return this.metrics.counters;
  }

  getWarnings(): Warning[] {
    return this.metrics.warnings;
  }

  /** @internal */
  define(parts: Partial<Record<keyof JobDefinition, unknown>>): this {
    if (this.origin) {
      throw new UsageError(
        `other threads build this job from ${this.origin.path}, so make the change there, or through its configuration`,
      );
    }
    Object.assign(this.definition, parts);
    return this;
  }
}

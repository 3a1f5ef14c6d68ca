import type { Counter } from "../../engine/metrics/counters.ts";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { Task } from "../../engine/program.ts";
import { JobError, MrjoinError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import { type OutputFormat, TextOutputFormat } from "../../format/output-formats.ts";
import { DataOutput } from "../../writable/data-output.ts";
import { type Configuration, Setting } from "../api/configuration.ts";
import type { FileSplit, MapContext, ReduceContext } from "../api/context.ts";
import type { JobDefinition } from "../api/definition.ts";

const FLUSH_BYTES = 128 * KB;

/** A job as its tasks see it. */
export interface RecordJob {
  definition: JobDefinition;
  conf: Configuration;
  reducers: number;
  cacheFiles: string[];
  /** The size of a map task's sort buffer. */
  sortBytes: number;
  /** The most segments merged at once. */
  mergeWidth: number;
  /** Tasks note their first calls, for `--trace`. */
  isTraced?: boolean;
  /** Reducers note their largest groups, for `--report`. */
  isProfiled?: boolean;
}

/** Where a task's records go. */
export interface RecordSink {
  write(key: unknown, value: unknown): void;
}

/** One of a task's part files. */
export class PartWriter implements RecordSink {
  records = 0;
  private readonly buffer = new DataOutput(2 * FLUSH_BYTES);
  private readonly format: OutputFormat;
  private readonly task: Task;
  private readonly name: string;

  constructor(task: Task, name: string, format: OutputFormat | undefined, conf: Configuration) {
    this.task = task;
    this.name = name;
    this.format = format ?? new TextOutputFormat({ separator: conf.get(Setting.separator) });
    this.buffer.writeChars(this.format.preamble());
  }

  write(key: unknown, value: unknown): void {
    const { buffer } = this;
    const start = buffer.length;
    try {
      this.format.write(key, value, buffer);
    } catch (error) {
      // The job may go on, and must not leave half a line.
      buffer.length = start;
      throw error;
    }
    this.records++;
    if (this.buffer.length >= FLUSH_BYTES) this.flush();
  }

  flush(): void {
    this.task.write(this.name, this.buffer.getData());
    this.buffer.length = 0;
  }
}

/** A task's named outputs. Each file is created when it is first written to. */
export class NamedOutputs {
  private readonly writers = new Map<string, PartWriter>();
  private readonly job: RecordJob;
  private readonly task: Task;

  constructor(job: RecordJob, task: Task) {
    this.job = job;
    this.task = task;
  }

  write(name: string, key: unknown, value: unknown): void {
    (this.writers.get(name) ?? this.open(name)).write(key, value);
  }

  flush(): void {
    for (const writer of this.writers.values()) writer.flush();
  }

  private open(name: string): PartWriter {
    const { namedOutputs } = this.job.definition;
    if (!namedOutputs.has(name)) {
      throw new JobError(`there is no output named ${quote(name)}; declare it with MultipleOutputs.addNamedOutput()`);
    }
    const writer = new PartWriter(this.task, name, namedOutputs.get(name), this.job.conf);
    this.writers.set(name, writer);
    return writer;
  }
}

/** The context of a mapper, a combiner or a reducer. */
export class TaskContext implements MapContext<unknown, unknown>, ReduceContext<unknown, unknown, unknown> {
  split?: FileSplit;
  keys?: { currentKey(): unknown };
  private readonly job: Pick<RecordJob, "conf" | "cacheFiles">;
  private readonly metrics: TaskMetrics;
  private readonly sink: RecordSink;
  private readonly named: Pick<NamedOutputs, "write">;

  constructor(
    job: Pick<RecordJob, "conf" | "cacheFiles">,
    metrics: TaskMetrics,
    sink: RecordSink,
    named: Pick<NamedOutputs, "write">,
  ) {
    this.job = job;
    this.metrics = metrics;
    this.sink = sink;
    this.named = named;
  }

  write(key: unknown, value: unknown): void {
    this.sink.write(key, value);
  }

  writeNamed(name: string, key: unknown, value: unknown): void {
    this.named.write(name, key, value);
  }

  getConfiguration(): Configuration {
    return this.job.conf;
  }

  getCounter(group: string, name: string): Counter {
    return this.metrics.counters.findCounter(group, name);
  }

  getCacheFiles(): string[] {
    return [...this.job.cacheFiles];
  }

  warn(message: string, sample?: unknown, count = 1): void {
    this.metrics.warn({ message, count, samples: sample === undefined ? [] : [String(sample)] });
  }

  getInputSplit(): FileSplit {
    if (this.split) return this.split;
    throw new JobError("only a mapper has an input split");
  }

  getCurrentKey(): unknown {
    if (this.keys) return this.keys.currentKey();
    throw new JobError("there is a current key only while reduce() runs");
  }
}

/** Says where user code was when it threw. `place` is like "cities.txt:7: CityMapper.map()". */
export function failedAt(place: string, cause: unknown): Error {
  // A full disk or a broken comparator is not the fault of the record at hand.
  if (cause instanceof MrjoinError && (cause.cause !== undefined || cause.name === "DataError")) return cause;
  const message =
    cause instanceof Error && (cause.name === "Error" || cause instanceof MrjoinError) ? cause.message : String(cause);
  return new JobError(`${place} failed: ${message}`, { cause });
}

/** Runs a user's constructor, `setup` or `cleanup`. */
export async function step<T>(place: string, call: () => T | Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    throw failedAt(place, cause);
  }
}

import type { Counter } from "../../engine/metrics/counters.ts";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { Task } from "../../engine/program.ts";
import { JobError, MrjoinError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { OutputFormat, RecordWriter } from "../../format/record-formats.ts";
import { TextOutputFormat } from "../../format/text/text-output-format.ts";
import { type Configuration, Setting } from "../api/configuration.ts";
import type { FileSplit, MapContext, ReduceContext } from "../api/context.ts";
import type { JobDefinition } from "../api/definition.ts";

/** A job as its tasks see it. */
export interface TaskJob {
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
export interface OutputCollector {
  write(key: unknown, value: unknown): void;
}

/** Opens one of a task's part files. */
export function openPartFile(
  task: Task,
  name: string,
  format: OutputFormat | undefined,
  conf: Configuration,
): RecordWriter {
  format ??= new TextOutputFormat({ separator: conf.get(Setting.separator) });
  return format.createRecordWriter((bytes) => task.write(name, bytes));
}

/** A task's named outputs. Each file is created when it is first written to. */
export class NamedOutputs {
  private readonly writers = new Map<string, RecordWriter>();
  private readonly job: TaskJob;
  private readonly task: Task;

  constructor(job: TaskJob, task: Task) {
    this.job = job;
    this.task = task;
  }

  write(name: string, key: unknown, value: unknown): void {
    (this.writers.get(name) ?? this.open(name)).write(key, value);
  }

  async close(): Promise<void> {
    for (const writer of this.writers.values()) await writer.close();
  }

  private open(name: string): RecordWriter {
    const { namedOutputs } = this.job.definition;
    if (!namedOutputs.has(name)) {
      throw new JobError(`there is no output named ${quote(name)}; declare it with MultipleOutputs.addNamedOutput()`);
    }
    const writer = openPartFile(this.task, name, namedOutputs.get(name), this.job.conf);
    this.writers.set(name, writer);
    return writer;
  }
}

/** The context of a mapper, a combiner or a reducer. */
export class TaskContext implements MapContext<unknown, unknown>, ReduceContext<unknown, unknown, unknown> {
  split?: FileSplit;
  keys?: { currentKey(): unknown };
  private readonly job: Pick<TaskJob, "conf" | "cacheFiles">;
  private readonly metrics: TaskMetrics;
  private readonly collector: OutputCollector;
  private readonly named: Pick<NamedOutputs, "write">;

  constructor(
    job: Pick<TaskJob, "conf" | "cacheFiles">,
    metrics: TaskMetrics,
    collector: OutputCollector,
    named: Pick<NamedOutputs, "write">,
  ) {
    this.job = job;
    this.metrics = metrics;
    this.collector = collector;
    this.named = named;
  }

  write(key: unknown, value: unknown): void {
    this.collector.write(key, value);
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

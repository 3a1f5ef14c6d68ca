import type { Counter } from "../../engine/metrics/counters.ts";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { describeArgument } from "../../errors/arguments.ts";
import { JobError } from "../../errors/errors.ts";
import type { Configuration } from "../api/configuration.ts";
import type { FileSplit, MapContext, ReduceContext } from "../api/context.ts";
import type { JobDefinition } from "../api/definition.ts";
import type { BackgroundWork } from "./background-work.ts";
import { looksLikeRecords } from "./no-output.ts";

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

/** What belongs to one task. A mapper shares it with its combiner. */
export interface TaskScope {
  /** The task's own copy, so that what it sets reaches no other task. */
  conf: Configuration;
  cacheFiles: string[];
  metrics: TaskMetrics;
  named: { write(name: string, key: unknown, value: unknown): void };
  background: BackgroundWork;
}

/** The context of a mapper, a combiner or a reducer. Once it has ended or is disposed of, a write fails the job. */
export class TaskContext implements MapContext<unknown, unknown>, ReduceContext<unknown, unknown, unknown>, Disposable {
  split?: FileSplit;
  keys?: { currentKey(): unknown };
  /** The last value that one of the class's methods returned. */
  private returned?: unknown;
  private hasWritten = false;
  /** Undefined once the task has ended. */
  private collector: OutputCollector | undefined = undefined;
  private readonly who: string;
  private readonly scope: TaskScope;

  /** `who` is the name of the user's class. */
  constructor(who: string, scope: TaskScope, collector: OutputCollector) {
    this.who = who;
    this.scope = scope;
    this.collector = collector;
  }

  write(key: unknown, value: unknown): void {
    // biome-ignore lint/complexity/noArguments: a rest parameter would make an array for every record
    const count = arguments.length;
    if (count !== 2) throw new JobError(wrongCount(count));
    this.hasWritten = true;
    if (this.collector) this.collector.write(key, value);
    else this.refuseLateWrite();
  }

  writeNamed(name: string, key: unknown, value: unknown): void {
    this.hasWritten = true;
    if (this.collector) this.scope.named.write(name, key, value);
    else this.refuseLateWrite();
  }

  getConfiguration(): Configuration {
    return this.scope.conf;
  }

  getCounter(group: string, name: string): Counter {
    if (group === undefined || name === undefined) throw new JobError("getCounter() takes a group and a name");
    // Two equal Texts would otherwise name two counters.
    return this.scope.metrics.counters.findCounter(`${group}`, `${name}`);
  }

  getCacheFiles(): string[] {
    return [...this.scope.cacheFiles];
  }

  warn(message: string, sample?: unknown, count = 1): void {
    if (!Number.isSafeInteger(count)) throw new JobError("warn() takes a message and one sample");
    this.scope.metrics.warn({ message: String(message), count, samples: sample === undefined ? [] : [String(sample)] });
  }

  getInputSplit(): FileSplit {
    if (this.split) return this.split;
    throw new JobError("only a mapper has an input split");
  }

  getCurrentKey(): unknown {
    if (this.keys) return this.keys.currentKey();
    throw new JobError("there is a current key only while reduce() runs");
  }

  /** Calls the user's code, and watches what that starts. */
  run<T>(call: () => T): T {
    return this.scope.background.run(this.who, call);
  }

  noteReturned(value: unknown): void {
    if (value) this.returned = value;
  }

  /** Call after `cleanup`. */
  end(): void {
    this[Symbol.dispose]();
    this.scope.background.check();
    // An arrow function returns its last value by accident, so this is a mistake only if nothing was written.
    if (this.hasWritten || !looksLikeRecords(this.returned)) return;
    throw new JobError(
      `${this.who} returned ${describeArgument(this.returned)} and wrote nothing; what a method returns is ignored, so call context.write(key, value)`,
    );
  }

  [Symbol.dispose](): void {
    this.collector = undefined;
  }

  private refuseLateWrite(): void {
    const remedy = "make the method async, and await each promise, timer or callback that writes";
    const cause = new Error("the write that came too late");
    this.scope.background.fail(
      new JobError(`${this.who} wrote a record after its task had ended; ${remedy}`, { cause }),
    );
  }
}

function wrongCount(count: number): string {
  const remedy = count < 2 ? "to leave one out, pass NullWritable.get()" : "put the others into the value";
  return `context.write() takes two arguments, a key and a value, not ${count}; ${remedy}`;
}

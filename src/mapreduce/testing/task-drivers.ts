// Drivers that run one mapper or one reducer on records in memory, as MRUnit does for Hadoop.

import type { Counters } from "../../engine/metrics/counters.ts";
import { TaskMetrics, type Warning } from "../../engine/metrics/task-metrics.ts";
import { DataInput } from "../../writable/data-input.ts";
import { DataOutput } from "../../writable/data-output.ts";
import type { Class, Writable } from "../../writable/writable.ts";
import { checkMethods, MAPPER, REDUCER } from "../api/check-methods.ts";
import { Configuration } from "../api/configuration.ts";
import type { AnyMapper, AnyReducer } from "../api/definition.ts";
import { Mapper } from "../api/mapper.ts";
import { Reducer } from "../api/reducer.ts";
import { subclassOf } from "../api/subclass.ts";
import { valueCodec } from "../shuffle/codec.ts";
import { iteratedTwice } from "../shuffle/groups.ts";
import { checkSettings } from "../submit/check-settings.ts";
import { BackgroundWork } from "../tasks/background-work.ts";
import { TaskContext } from "../tasks/task-context.ts";

export interface DriverResult<Output> {
  output: Output[];
  /** Only those that were written to. */
  namedOutputs: Record<string, Output extends string ? string[] : [unknown, unknown][]>;
  counters: Counters;
  warnings: Warning[];
}

/** Copies an item, since a task may change it and write it again. A Writable is serialised as in the shuffle. */
function snapshot<T>(item: T): T {
  if (Array.isArray(item)) return item.map(snapshot) as T;
  if (typeof (item as Writable | undefined)?.readFields !== "function") return item;
  const codec = valueCodec((item as Writable).constructor as Class<Writable>);
  const written = new DataOutput();
  codec.write(item as Writable, written);
  return codec.read(new DataInput(written.getData())) as T;
}

abstract class TaskDriver<KOut, VOut> {
  private conf = new Configuration();
  private readonly cacheFiles: string[] = [];
  private readonly name: string;

  /** @internal `name` is that of the class under test. */
  constructor(name: string) {
    this.name = name;
  }

  withConfiguration(conf: ConstructorParameters<typeof Configuration>[0]): this {
    this.conf = new Configuration(conf);
    return this;
  }

  withCacheFile(path: string): this {
    this.cacheFiles.push(path);
    return this;
  }

  /** Rejects with whatever the class throws. */
  async run(): Promise<DriverResult<[KOut, VOut]>> {
    const metrics = new TaskMetrics();
    const output: [unknown, unknown][] = [];
    const named = new Map<string, [unknown, unknown][]>();
    const write = (key: unknown, value: unknown): unknown => output.push(snapshot([key, value]));
    const writeNamed = (name: string, key: unknown, value: unknown): void => {
      if (!named.has(name)) named.set(name, []);
      named.get(name)?.push(snapshot([key, value]));
    };
    checkSettings(this.conf);
    using background = new BackgroundWork();
    const conf = new Configuration(this.conf);
    const scope = { conf, cacheFiles: this.cacheFiles, metrics, named: { write: writeNamed }, background };
    using context = new TaskContext(this.name, scope, { write });
    await context.run(() => this.drive(context));
    context.end();
    await background.finish();
    return {
      output: output as [KOut, VOut][],
      namedOutputs: Object.fromEntries(named),
      counters: metrics.counters,
      warnings: metrics.warnings,
    };
  }

  /** @internal */
  protected abstract drive(context: TaskContext): Promise<void>;
}

export class MapDriver<KIn, VIn, KOut, VOut> extends TaskDriver<KOut, VOut> {
  private readonly records: [KIn, VIn][] = [];
  private readonly mapperClass: Class<Mapper<KIn, VIn, KOut, VOut>>;

  constructor(mapperClass: Class<Mapper<KIn, VIn, KOut, VOut>>) {
    super(subclassOf(Mapper, mapperClass).name);
    this.mapperClass = mapperClass;
  }

  withInput(key: KIn, value: VIn): this {
    this.records.push([key, value]);
    return this;
  }

  /** @internal */
  protected async drive(context: TaskContext): Promise<void> {
    const mapper = checkMethods(new this.mapperClass() as AnyMapper, MAPPER);
    context.split = { path: "input", start: 0, length: 0 };
    await mapper.setup(context);
    for (const [key, value] of this.records) context.noteReturned(await mapper.map(key, value, context));
    context.noteReturned(await mapper.cleanup(context));
  }
}

export class ReduceDriver<KIn, VIn, KOut, VOut> extends TaskDriver<KOut, VOut> {
  private readonly groups: [KIn, VIn][][] = [];
  private readonly reducerClass: Class<Reducer<KIn, VIn, KOut, VOut>>;

  constructor(reducerClass: Class<Reducer<KIn, VIn, KOut, VOut>>) {
    super(subclassOf(Reducer, reducerClass).name);
    this.reducerClass = reducerClass;
  }

  /** Adds a group whose values share one key. */
  withInput(key: KIn, values: VIn[]): this {
    return this.withGroup(values.map((value) => [key, value]));
  }

  /** Adds a group in which each value has a key of its own, as under a grouping comparator. */
  withGroup(records: [KIn, VIn][]): this {
    if (records.length === 0) throw new RangeError("a reducer never gets a group without values");
    this.groups.push(records);
    return this;
  }

  /** @internal */
  protected async drive(context: TaskContext): Promise<void> {
    const reducer = checkMethods(new this.reducerClass() as AnyReducer, REDUCER);
    await reducer.setup(context);
    for (const records of this.groups) {
      let taken = 0;
      let hasEnded = false;
      const values: IterableIterator<VIn> = {
        next() {
          hasEnded = taken === records.length;
          return hasEnded ? { done: true, value: undefined } : { value: records[taken++][1] };
        },
        [Symbol.iterator]() {
          if (hasEnded) throw iteratedTwice();
          return this;
        },
      };
      context.keys = { currentKey: () => records[Math.max(0, taken - 1)][0] };
      context.noteReturned(await reducer.reduce(records[0][0], values, context));
    }
    context.keys = undefined;
    context.noteReturned(await reducer.cleanup(context));
  }
}

// Drivers that run one mapper or one reducer on records in memory, as MRUnit does for Hadoop.

import type { Counters } from "../../engine/metrics/counters.ts";
import { TaskMetrics, type Warning } from "../../engine/metrics/task-metrics.ts";
import { DataInput } from "../../writable/data-input.ts";
import { DataOutput } from "../../writable/data-output.ts";
import type { Class, Writable } from "../../writable/writable.ts";
import { Configuration } from "../api/configuration.ts";
import type { AnyMapper, AnyReducer } from "../api/definition.ts";
import type { Mapper } from "../api/mapper.ts";
import type { Reducer } from "../api/reducer.ts";
import { valueCodec } from "../shuffle/codec.ts";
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
    await this.drive(
      new TaskContext({ conf: this.conf, cacheFiles: this.cacheFiles }, metrics, { write }, { write: writeNamed }),
    );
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
    super();
    this.mapperClass = mapperClass;
  }

  withInput(key: KIn, value: VIn): this {
    this.records.push([key, value]);
    return this;
  }

  /** @internal */
  protected async drive(context: TaskContext): Promise<void> {
    const mapper = new this.mapperClass() as AnyMapper;
    context.split = { path: "input", start: 0, length: 0 };
    await mapper.setup(context);
    for (const [key, value] of this.records) await mapper.map(key, value, context);
    await mapper.cleanup(context);
  }
}

export class ReduceDriver<KIn, VIn, KOut, VOut> extends TaskDriver<KOut, VOut> {
  private readonly groups: [KIn, VIn][][] = [];
  private readonly reducerClass: Class<Reducer<KIn, VIn, KOut, VOut>>;

  constructor(reducerClass: Class<Reducer<KIn, VIn, KOut, VOut>>) {
    super();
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
    const reducer = new this.reducerClass() as AnyReducer;
    await reducer.setup(context);
    for (const records of this.groups) {
      let taken = 0;
      const next = (): IteratorResult<VIn> =>
        taken < records.length ? { value: records[taken++][1] } : { done: true, value: undefined };
      context.keys = { currentKey: () => records[Math.max(0, taken - 1)][0] };
      await reducer.reduce(records[0][0], { [Symbol.iterator]: () => ({ next }) }, context);
    }
    context.keys = undefined;
    await reducer.cleanup(context);
  }
}

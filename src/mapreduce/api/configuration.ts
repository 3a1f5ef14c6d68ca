import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";

type Value = string | number | boolean;

/** A job's settings, as strings by name, such as `-D name=value` gives. Typed getters throw on a malformed value. */
export class Configuration implements Iterable<[string, string]> {
  private readonly values = new Map<string, string>();

  constructor(initial: Iterable<readonly [string, Value]> | Readonly<Record<string, Value>> = {}) {
    const entries = Symbol.iterator in initial ? (initial as Iterable<[string, Value]>) : Object.entries(initial);
    for (const [name, value] of entries) this.set(name, value);
  }

  set(name: string, value: Value): void {
    this.values.set(name, String(value));
  }

  get(name: string): string | undefined;
  get(name: string, fallback: string): string;
  get(name: string, fallback?: string): string | undefined {
    return this.values.get(name) ?? fallback;
  }

  getInt(name: string, fallback: number): number {
    return (
      this.parse(name, "a whole number", (text) => (/^[+-]?\d{1,15}$/.test(text) ? Number(text) : undefined)) ??
      fallback
    );
  }

  getDouble(name: string, fallback: number): number {
    return (
      this.parse(name, "a number", (text) => (text && !Number.isNaN(Number(text)) ? Number(text) : undefined)) ??
      fallback
    );
  }

  getBoolean(name: string, fallback: boolean): boolean {
    const read = (text: string): boolean | undefined => (/^(true|false)$/i.test(text) ? /^t/i.test(text) : undefined);
    return this.parse(name, "true or false", read) ?? fallback;
  }

  /** A comma-separated list. */
  getStrings(name: string): string[] {
    return this.get(name, "")
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean);
  }

  [Symbol.iterator](): Iterator<[string, string]> {
    return this.values[Symbol.iterator]();
  }

  private parse<T>(name: string, kind: string, read: (text: string) => T | undefined): T | undefined {
    const text = this.get(name);
    const value = text === undefined ? undefined : read(text.trim());
    if (text !== undefined && value === undefined) throw new UsageError(`${name} must be ${kind}, not ${quote(text)}`);
    return value;
  }
}

/** The settings that the engine itself reads. */
export const Setting = {
  reducers: "mapreduce.job.reduces",
  splitBytes: "mapreduce.input.fileinputformat.split.maxsize",
  sortMegabytes: "mapreduce.task.io.sort.mb",
  mergeWidth: "mapreduce.task.io.sort.factor",
  separator: "mapreduce.output.textoutputformat.separator",
  encoding: "mrjoin.encoding",
  maxRecord: "mrjoin.max.record",
  memory: "mrjoin.memory",
  overwrite: "mrjoin.overwrite",
  tempDir: "mrjoin.temp.dir",
  threads: "mrjoin.threads",
  runner: "mapreduce.framework.name",
  queue: "mapreduce.job.queuename",
  cluster: "mrjoin.cluster",
  namenode: "mrjoin.namenode",
  resourcemanager: "mrjoin.resourcemanager",
  user: "mrjoin.user",
  nodeRuntime: "mrjoin.node.runtime",
  mapSize: "mrjoin.map.size",
} as const;

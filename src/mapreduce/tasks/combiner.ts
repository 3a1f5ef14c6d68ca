import { JobError } from "../../errors/errors.ts";
import { DataOutput } from "../../writable/data-output.ts";
import type { Class, Writable } from "../../writable/writable.ts";
import { checkMethods, REDUCER } from "../api/check-methods.ts";
import type { AnyReducer } from "../api/definition.ts";
import { describe, sameBytes } from "../shuffle/codec.ts";
import type { EntryCursor } from "../shuffle/entry-cursor.ts";
import { Groups } from "../shuffle/groups.ts";
import type { Shuffle } from "../shuffle/shuffle.ts";
import { failedAt } from "./failures.ts";
import { TaskContext, type TaskScope } from "./task-context.ts";

/** Opens a cursor before the first of the entries that are to be combined. */
export type OpenEntries = () => EntryCursor;

function textOf({ bytes, length }: DataOutput): string {
  return bytes.toString("latin1", 0, length);
}

/** One run of a job's combiner over the records of a sort buffer. */
export class CombinerRun {
  private readonly groups: Groups;
  private readonly shuffle: Shuffle;
  private readonly openEntries: OpenEntries;
  private readonly givenKey = new DataOutput();
  private readonly writtenKey = new DataOutput();
  /** The bytes of every key. They are gathered only if the combiner writes outside `reduce`. */
  private allKeys?: Set<string>;
  private isReducing = false;

  constructor(shuffle: Shuffle, openEntries: OpenEntries) {
    this.shuffle = shuffle;
    this.openEntries = openEntries;
    this.groups = this.openGroups();
  }

  /** Returns the number of records that the combiner was given. */
  run(Combiner: Class<AnyReducer>, scope: TaskScope, add: (key: Writable, value: Writable) => void): number {
    const write = (key: Writable, value: Writable): void => {
      // `add` refuses a key of another class.
      if (key?.constructor === this.shuffle.keys.type) this.checkKey(key);
      add(key, value);
    };
    using context = new TaskContext(Combiner.name, scope, { write });
    try {
      context.run(() => this.combine(checkMethods(new Combiner(), REDUCER), context));
      context.end();
    } catch (cause) {
      const key = this.isReducing ? `key ${describe(this.groups.current.read(this.shuffle.keys))}: ` : "";
      throw failedAt(`${key}the combiner ${Combiner.name}`, cause);
    }
    return this.groups.records;
  }

  private combine(combiner: AnyReducer, context: TaskContext): void {
    const { groups } = this;
    const synchronous = (result: void | Promise<void>): void => {
      context.noteReturned(result);
      if (!(result instanceof Promise)) return;
      result.catch(() => {});
      throw new JobError("a combiner runs inside context.write(), so it cannot be async");
    };
    synchronous(combiner.setup(context));
    context.keys = groups;
    this.isReducing = true;
    while (groups.next()) {
      const key = groups.currentKey();
      this.encode(key, this.givenKey);
      synchronous(combiner.reduce(key, groups.values(), context));
    }
    this.isReducing = false;
    context.keys = undefined;
    synchronous(combiner.cleanup(context));
  }

  /** A changed key would make the output depend on how often the combiner happened to run. */
  private checkKey(key: Writable): void {
    const { view, length } = this.encode(key, this.writtenKey);
    const isKept = this.isReducing
      ? length === this.givenKey.length && sameBytes(this.givenKey.view, 0, view, length)
      : this.givenKeys().has(textOf(this.writtenKey));
    if (isKept) return;
    const remedy = "a combiner may run any number of times, so it must write the key that it was given";
    throw new JobError(`it wrote the key ${describe(key)}; ${remedy}. Change keys in the mapper or the reducer`);
  }

  private givenKeys(): Set<string> {
    if (this.allKeys) return this.allKeys;
    this.allKeys = new Set();
    for (const groups = this.openGroups(); groups.next(); )
      this.allKeys.add(textOf(this.encode(groups.currentKey(), this.givenKey)));
    return this.allKeys;
  }

  private encode(key: Writable, into: DataOutput): DataOutput {
    into.length = 0;
    this.shuffle.keys.write(key, into);
    return into;
  }

  private openGroups(): Groups {
    const cursor = this.openEntries();
    const entries = {
      top: cursor.nextEntry() ? cursor : undefined,
      next(): void {
        if (!cursor.nextEntry()) this.top = undefined;
      },
    };
    return new Groups(entries, this.shuffle.keys, this.shuffle.values, () => false);
  }
}

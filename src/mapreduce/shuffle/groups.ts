import { JobError } from "../../errors/errors.ts";
import type { Writable } from "../../writable/writable.ts";
import type { Codec } from "./codec.ts";
import type { EntryCursor } from "./entry-cursor.ts";
import { KeyBuffer } from "./key-buffer.ts";
import type { KeyOrder } from "./key-order.ts";
import type { Merge } from "./merge.ts";

/** Whether two different keys that are adjacent in sort order belong to the same group. */
export type Grouping = (previous: KeyBuffer, next: KeyBuffer) => boolean;

/** Groups keys that `grouping` finds equal, and checks on the way that `sort` really put them in order. */
export function groupingOf(sort: KeyOrder, grouping: KeyOrder): Grouping {
  if (grouping.byBytes) return () => false;
  return (previous, next) => {
    const a = previous.toCompare(sort.codec);
    const b = next.toCompare(sort.codec);
    if (sort.byBytes) return grouping.compareChecked(a, b) === 0;
    const order = sort.compareChecked(a, b);
    if (order > 0) throw sort.broken("is not transitive", a, b);
    return (grouping === sort ? order : grouping.compareChecked(a, b)) === 0;
  };
}

export function iteratedTwice(): JobError {
  return new JobError(
    "a reducer's values are streamed and can be iterated only once; to iterate twice, copy them to an array",
  );
}

/** The values of one group. They are read as they are asked for. */
class Values implements IterableIterator<Writable> {
  private ended = false;
  private readonly groups: Groups;
  private readonly group: number;

  constructor(groups: Groups, group: number) {
    this.groups = groups;
    this.group = group;
  }

  [Symbol.iterator](): this {
    if (!this.ended) return this;
    throw iteratedTwice();
  }

  /** Otherwise a loop up to `values.length` would never run, and a count would be written as "undefined". */
  get length(): never {
    throw new JobError("a reducer's values are streamed, and have no length; use for...of, or copy them to an array");
  }

  next(): IteratorResult<Writable> {
    if (this.group !== this.groups.count) {
      throw new JobError("a reducer's values were read after reduce() returned; to keep them, copy them to an array");
    }
    const value = this.groups.nextValue();
    this.ended = value === undefined;
    return { done: this.ended, value } as IteratorResult<Writable>;
  }
}

/** Cuts merged entries into the groups that a reducer sees. */
export class Groups {
  /** Groups and records so far. */
  count = 0;
  records = 0;
  /** The key of the value last taken. */
  current = new KeyBuffer();
  private currentObject: Writable | undefined = undefined;
  /** At `current`'s values, or undefined once the group has ended. */
  private cursor: EntryCursor | undefined = undefined;
  private readonly entries: Pick<Merge, "top" | "next">;
  protected readonly keyCodec: Codec<Writable>;
  private readonly valueCodec: Codec<Writable>;
  private readonly grouping: Grouping;

  constructor(
    entries: Pick<Merge, "top" | "next">,
    keyCodec: Codec<Writable>,
    valueCodec: Codec<Writable>,
    grouping: Grouping,
  ) {
    this.entries = entries;
    this.keyCodec = keyCodec;
    this.valueCodec = valueCodec;
    this.grouping = grouping;
  }

  /** Moves to the next group, past any values that were not asked for. */
  next(): boolean {
    for (let cursor = this.withValues(); cursor !== undefined; cursor = this.withValues()) {
      cursor.takeValue();
      this.records++;
    }
    const { top } = this.entries;
    if (top === undefined) return false;
    this.enter(top);
    this.count++;
    return true;
  }

  values(): Iterable<Writable> {
    return new Values(this, this.count);
  }

  /** The current key as a separate object, so that user code can change it without affecting the grouping. */
  currentKey(): Writable {
    this.currentObject ??= this.current.read(this.keyCodec);
    return this.currentObject;
  }

  nextValue(): Writable | undefined {
    const cursor = this.withValues();
    if (cursor === undefined) return undefined;
    this.records++;
    return this.valueCodec.read(cursor.takeValue());
  }

  private withValues(): EntryCursor | undefined {
    if (this.cursor?.valueBytes === 0) this.nextEntry();
    return this.cursor;
  }

  private nextEntry(): void {
    this.entries.next();
    const { top } = this.entries;
    if (top !== undefined && this.current.compareBytes(top.key) === 0) this.cursor = top;
    else if (top !== undefined && this.grouping(this.current, top.key)) this.enter(top);
    else this.cursor = undefined;
  }

  /** Makes the cursor's key the current one. The two key buffers are swapped, which saves a copy. */
  private enter(cursor: EntryCursor): void {
    const spare = this.current;
    this.current = cursor.key;
    cursor.key = spare;
    this.currentObject = undefined;
    this.cursor = cursor;
  }
}

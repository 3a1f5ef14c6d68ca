/** The group of the counters that the engine keeps. */
export const FRAMEWORK = "Map-Reduce Framework";

/** The engine's counters, under Hadoop's names. */
export const TaskCounter = {
  MAP_INPUT_RECORDS: "Map input records",
  SKIPPED_LINES: "Lines skipped (blank or not data)",
  MAP_OUTPUT_RECORDS: "Map output records",
  COMBINE_INPUT_RECORDS: "Combine input records",
  COMBINE_OUTPUT_RECORDS: "Combine output records",
  SPILLED_RECORDS: "Spilled records",
  SPILLS: "Spills",
  REDUCE_SHUFFLE_BYTES: "Reduce shuffle bytes",
  REDUCE_INPUT_GROUPS: "Reduce input groups",
  REDUCE_INPUT_RECORDS: "Reduce input records",
  REDUCE_OUTPUT_RECORDS: "Reduce output records",
} as const;
export type TaskCounter = (typeof TaskCounter)[keyof typeof TaskCounter];

export class Counter {
  private value = 0;

  increment(amount = 1): void {
    if (!Number.isSafeInteger(amount)) throw new RangeError(`a counter counts in whole numbers, not ${amount}`);
    this.value += amount;
  }

  getValue(): number {
    return this.value;
  }
}

/** Values by group, then by name. */
export type CounterValues = Record<string, Record<string, number>>;

export class Counters {
  private readonly groups = new Map<string, Map<string, Counter>>();

  /** One of the engine's counters, or a job's own. A counter starts at 0. */
  findCounter(name: TaskCounter): Counter;
  findCounter(group: string, name: string): Counter;
  findCounter(group: string, name?: string): Counter {
    if (name === undefined) return this.findCounter(FRAMEWORK, group);
    let counters = this.groups.get(group);
    if (!counters) {
      counters = new Map();
      this.groups.set(group, counters);
    }
    let counter = counters.get(name);
    if (!counter) {
      counter = new Counter();
      counters.set(name, counter);
    }
    return counter;
  }

  add(values: CounterValues): void {
    for (const [group, counters] of Object.entries(values)) {
      for (const [name, value] of Object.entries(counters)) this.findCounter(group, name).increment(value);
    }
  }

  toJSON(): CounterValues {
    const values = (counters: Map<string, Counter>): Record<string, number> =>
      Object.fromEntries([...counters].map(([name, counter]) => [name, counter.getValue()]));
    return Object.fromEntries([...this.groups].map(([group, counters]) => [group, values(counters)]));
  }
}

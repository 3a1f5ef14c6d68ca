import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";

/** A value that can travel through the shuffle. `readFields` must read exactly what `write` wrote. */
export interface Writable {
  write(output: DataOutput): void;
  readFields(input: DataInput): void;
}

/** A key: a Writable with an order, and a hash that is the same in every thread and on every machine. */
export interface WritableComparable<T = never> extends Writable {
  compareTo(other: T): number;
  /** Without it, the default partitioner hashes the key's written bytes. */
  hashCode?(): number;
}

/** A class that the engine can instantiate: its constructor needs no arguments. */
export type Class<T> = new () => T;

import { DataOutput } from "../../writable/data-output.ts";
import type { WritableComparable } from "../../writable/writable.ts";

/** Picks each record's reducer. All records of one group must get the same one. */
export abstract class Partitioner<K, V> {
  /** Exists only so that the compiler checks a subclass against the type parameters. */
  declare protected readonly types: (key: K, value: V) => void;

  /** A whole number from 0 to `numPartitions - 1`. */
  abstract getPartition(key: K, value: V, numPartitions: number): number;
}

/** The default: the key's hash, modulo the number of reducers. */
export class HashPartitioner<K extends WritableComparable, V> extends Partitioner<K, V> {
  private readonly written = new DataOutput();

  getPartition(key: K, _value: V, numPartitions: number): number {
    return ((key.hashCode?.() ?? this.hashBytes(key)) & 0x7fffffff) % numPartitions;
  }

  private hashBytes(key: K): number {
    this.written.length = 0;
    key.write(this.written);
    let hash = 1;
    for (let i = 0; i < this.written.length; i++) hash = (Math.imul(hash, 31) + this.written.bytes[i]) | 0;
    return hash;
  }
}

import type { WritableComparable } from "../../writable/writable.ts";

/** An order of keys, for sorting or for grouping. Unless overridden, the keys' own. */
export class WritableComparator<K extends WritableComparable> {
  /** Makes the compiler hold a subclass to its type. */
  declare protected readonly types: (key: K) => void;

  /** Negative if `a` comes first, positive if `b` does, 0 if they are equal. */
  compare(a: K, b: K): number {
    return a.compareTo(b as never);
  }
}

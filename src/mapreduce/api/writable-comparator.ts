import type { WritableComparable } from "../../writable/writable.ts";

/** Compares keys for sorting or for grouping. Unless overridden, it uses the keys' `compareTo`. */
export class WritableComparator<K extends WritableComparable> {
  /** Exists only so that the compiler checks a subclass against the type parameter. */
  declare protected readonly types: (key: K) => void;

  /** Negative if `a` comes first, positive if `b` does, 0 if they are equal. */
  compare(a: K, b: K): number {
    return a.compareTo(b as never);
  }
}

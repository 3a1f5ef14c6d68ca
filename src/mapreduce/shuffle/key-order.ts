import { JobError } from "../../errors/errors.ts";
import type { Class, Writable, WritableComparable } from "../../writable/writable.ts";
import { COMPARATOR, checkMethods } from "../api/check-methods.ts";
import { WritableComparator } from "../api/writable-comparator.ts";
import { type Codec, describe } from "./codec.ts";

/** The order of keys: a comparator's if there is one, and otherwise that of the keys' `compareTo`. */
export class KeyOrder {
  /** Keys sort by their bytes and need not be read. */
  readonly byBytes: boolean;
  /** What messages call it. */
  readonly name: string;
  private readonly comparator: WritableComparator<WritableComparable>;
  readonly codec: Codec<Writable>;

  constructor(codec: Codec<Writable>, comparator?: Class<WritableComparator<WritableComparable>>) {
    this.codec = codec;
    this.byBytes = codec.ordered && !comparator;
    this.name = comparator ? `${comparator.name}.compare()` : `${codec.type.name}.compareTo()`;
    this.comparator = checkMethods(new (comparator ?? WritableComparator)(), COMPARATOR);
  }

  compare(a: Writable, b: Writable): number {
    let order: number;
    try {
      order = this.comparator.compare(a as WritableComparable, b as WritableComparable);
    } catch (cause) {
      throw new JobError(`${this.name} failed on the keys ${describe(a)} and ${describe(b)}: ${cause}`, { cause });
    }
    if (typeof order === "number" && !Number.isNaN(order)) return order;
    throw this.broken(`returned ${order}`, a, b);
  }

  /** Compares in both directions, since an inconsistent comparator would silently split groups. */
  compareChecked(a: Writable, b: Writable): number {
    const order = this.compare(a, b);
    if (Math.sign(order) === -Math.sign(this.compare(b, a))) return order;
    throw this.broken("contradicts itself when its arguments are swapped", a, b);
  }

  broken(problem: string, a: Writable, b: Writable): JobError {
    const rule =
      "it must be a consistent order: negative, 0 or positive as the first key is before, equal to or after the second";
    return new JobError(`${this.name} ${problem}, for the keys ${describe(a)} and ${describe(b)}; ${rule}`);
  }
}

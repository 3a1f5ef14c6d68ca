import type { ReduceContext } from "./context.ts";

/** Turns each group of records into any number of records. One instance serves one partition. */
export class Reducer<KIn, VIn, KOut, VOut> {
  /** Exists only so that the compiler checks a subclass against the type parameters. */
  declare protected readonly types: (key: KIn, value: VIn) => [KOut, VOut];

  setup(_context: ReduceContext<KIn, KOut, VOut>): void | Promise<void> {}

  /**
   * `key` is the group's first key. `values` are streamed, so they can be iterated only once; each is a new
   * object that may be kept. Unless overridden, passes the records on.
   */
  reduce(_key: KIn, values: Iterable<VIn>, context: ReduceContext<KIn, KOut, VOut>): void | Promise<void> {
    for (const value of values) context.write(context.getCurrentKey() as unknown as KOut, value as unknown as VOut);
  }

  cleanup(_context: ReduceContext<KIn, KOut, VOut>): void | Promise<void> {}
}

import type { MapContext } from "./context.ts";

/** Turns each input record into any number of records. One instance serves one split. */
export class Mapper<KIn, VIn, KOut, VOut> {
  /** Exists only so that the compiler checks a subclass against the type parameters. */
  declare protected readonly types: (key: KIn, value: VIn) => [KOut, VOut];

  setup(_context: MapContext<KOut, VOut>): void | Promise<void> {}

  /** Unless overridden, passes the record on. */
  map(key: KIn, value: VIn, context: MapContext<KOut, VOut>): void | Promise<void> {
    context.write(key as unknown as KOut, value as unknown as VOut);
  }

  cleanup(_context: MapContext<KOut, VOut>): void | Promise<void> {}
}

// Stops the join of a `joinRows()` that nobody will read again, so that it frees its threads and removes its files.

import { UsageError } from "../errors/errors.ts";

const started = new Set<AbortController>();
const unreachable = new FinalizationRegistry(stop);

function stop(join: AbortController): void {
  join.abort(new UsageError("the join was stopped, since the process had nothing to do and no row was asked for"));
}

/** A join that waits for its reader does not keep the process alive. So if this runs, every join waits in vain. */
function stopAll(): void {
  for (const join of started) stop(join);
}

/** Aborts `join` once `rows` is garbage, or the process has nothing left to do. Aborting it ends the watch. */
export function stopIfAbandoned(rows: object, join: AbortController): void {
  if (join.signal.aborted) return;
  if (started.size === 0) process.on("beforeExit", stopAll);
  started.add(join);
  unreachable.register(rows, join, join);
  join.signal.addEventListener("abort", forget.bind(undefined, join));
}

function forget(join: AbortController): void {
  unreachable.unregister(join);
  started.delete(join);
  if (started.size === 0) process.off("beforeExit", stopAll);
}

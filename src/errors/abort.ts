/** Waits for `promise`, but rejects with the signal's reason as soon as it aborts. */
export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Yields to the event loop first, so that a process signal that arrived while this thread was busy is handled. */
export async function assertNotAborted(signal?: AbortSignal): Promise<void> {
  if (signal) await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  signal?.throwIfAborted();
}

/** How long a loop may keep timers and signals from being handled. */
const BUSY_SECONDS = 0.02;

/** Passes `items` on. A source that is always ready would otherwise starve the event loop, and so any abort. */
export async function* interruptible<T>(items: AsyncIterable<T>): AsyncIterable<T> {
  let busySince = process.uptime();
  for await (const item of items) {
    yield item;
    if (process.uptime() - busySince < BUSY_SECONDS) continue;
    await new Promise((resolve) => setImmediate(resolve));
    busySince = process.uptime();
  }
}

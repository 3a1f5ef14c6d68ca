/** Enough concurrent requests to hide their latency, and few enough not to overload a server. */
const DEFAULT_CONCURRENCY = 8;

/**
 * Like `Promise.all(items.map(call))`, a few at a time. After a failure it starts no more, waits for the rest, and
 * throws the error of the earliest item.
 */
export async function inParallel<T, R>(
  items: readonly T[],
  call: (item: T) => Promise<R>,
  concurrency = DEFAULT_CONCURRENCY,
): Promise<R[]> {
  const results: Promise<R>[] = [];
  let hasFailed = false;
  async function work(): Promise<void> {
    while (results.length < items.length && !hasFailed) {
      const result = call(items[results.length]);
      results.push(result);
      await result.catch(() => (hasFailed = true));
    }
  }
  await Promise.all(Array.from({ length: concurrency }, work));
  return Promise.all(results);
}

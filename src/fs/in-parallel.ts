/** Requests at once: enough to hide their latency, and few enough to be polite. */
const WIDTH = 8;

/** Like `Promise.all(items.map(call))`, a few at a time. After a failure it starts no more, and waits for the rest. */
export async function inParallel<T, R>(items: readonly T[], call: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      try {
        results[index] = await call(items[index]);
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: WIDTH }, work));
  if (failures.length > 0) throw failures[0];
  return results;
}

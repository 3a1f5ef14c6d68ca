// Sorts a buffer's distinct keys with the job's comparator.
//
// They come sorted by their bytes. That is often close to the comparator's order, so that most keys are compared only
// with their neighbours, and it breaks ties in a way that does not depend on where spills fall.
import type { Writable } from "../../writable/writable.ts";
import type { KeyOrder } from "./key-order.ts";
import type { ListedKeys } from "./listed-keys.ts";

/** The size of the cache of deserialised keys. A small cache lets them die in V8's young generation, which is cheap. */
const RECENT_KEYS = 256;
/** After this many reads per key, the two orders clearly differ, and the cache grows to hold every key. */
const MAX_READS_PER_KEY = 2.5;

/** Returns the keys' indexes in sorted order. */
export function sortByComparator(keys: Pick<ListedKeys, "count" | "read">, order: KeyOrder): number[] {
  const { count } = keys;
  // A direct-mapped cache: a key's slot is its index modulo the cache's length, which is a power of 2.
  let objects = new Array<Writable>(RECENT_KEYS);
  let owners = new Int32Array(RECENT_KEYS).fill(-1);
  let readsLeft = Math.ceil(MAX_READS_PER_KEY * count);

  function load(index: number): Writable {
    if (readsLeft-- === 0) {
      objects = new Array(2 ** Math.ceil(Math.log2(count)));
      owners = new Int32Array(objects.length).fill(-1);
    }
    const slot = index & (owners.length - 1);
    owners[slot] = index;
    objects[slot] = keys.read(index);
    return objects[slot];
  }

  function keyAt(index: number): Writable {
    const slot = index & (owners.length - 1);
    return owners[slot] === index ? objects[slot] : load(index);
  }

  const indexes = new Array<number>(count);
  for (let index = 0; index < count; index++) indexes[index] = index;
  return indexes.sort((a, b) => order.compare(keyAt(a), keyAt(b)));
}

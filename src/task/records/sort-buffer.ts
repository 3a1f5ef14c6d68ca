// Collects records by key, and lays them out as a run. Each partition of such a run is a list of entries:
//
//   | key size | key | values' size | value size | value | value size | value | ...
//
// Sizes are written as in bytes.ts. A key's values keep the order in which they were written.
import { DataOutput } from "../../writable/data-output.ts";
import type { Writable } from "../../writable/writable.ts";
import { copyBytes, putSize, sizeLength } from "./bytes.ts";
import type { Codec } from "./codec.ts";
import type { KeyOrder } from "./key-order.ts";
import { doubled, KeyTable } from "./key-table.ts";
import { sortedIds, unsortedIds } from "./sort-keys.ts";

/** What is charged against the buffer's size beside the bytes themselves, which are held twice. */
const RECORD_COST = 12;
const KEY_COST = 56;
/** Sorting with a comparator holds every key as an object. */
const KEY_OBJECT_COST = 100;

export interface LaidOut {
  /** Valid until the buffer is next drained. */
  bytes: Buffer;
  /** The start and the end of each partition in `bytes`. */
  bounds: Float64Array;
  records: number;
}

export class SortBuffer {
  records = 0;
  private readonly keys = new KeyTable();
  private readonly values = new DataOutput(4096);
  /** Two words a record: its key's id, and the end of its value in `values`. */
  private list = new Int32Array(4096);
  private readonly laidOut = new DataOutput();
  private readonly keyCost: number;

  constructor(
    private readonly order: KeyOrder,
    private readonly valueCodec: Codec<Writable>,
    private readonly partitions: number,
  ) {
    this.keyCost = KEY_COST + (order.byBytes ? 0 : KEY_OBJECT_COST);
  }

  /** The memory that the records take by the time they are laid out. */
  get cost(): number {
    const { keys } = this;
    return 2 * (keys.text.length + this.values.length) + this.records * RECORD_COST + keys.count * this.keyCost;
  }

  add(key: Writable, value: Writable, partition: number): void {
    const { keys, values } = this;
    const word = 2 * this.records;
    // A write that threw, and whose caller went on, has left bytes behind.
    keys.dropUnfinished();
    values.length = word === 0 ? 0 : this.list[word - 1];
    this.order.codec.write(key, keys.text);
    this.valueCodec.write(value, values);
    if (word === this.list.length) this.list = doubled(this.list);
    this.list[word] = keys.add(partition);
    this.list[word + 1] = values.length;
    this.records++;
  }

  /** Empties the buffer. Within a partition, keys are in order if `sorted`, and else as first seen. */
  drain(sorted: boolean): LaidOut {
    const { keys, records } = this;
    const ids = sorted ? sortedIds(keys, this.order) : unsortedIds(keys);
    const sizes = this.valueSizes();
    const bounds = this.partitionBounds(sizes);
    this.laidOut.length = 0;
    this.laidOut.claim(bounds[bounds.length - 1]);
    this.placeValues(this.placeKeys(ids, sizes, bounds));
    keys.clear();
    this.values.length = 0;
    this.records = 0;
    return { bytes: this.laidOut.bytes.subarray(0, this.laidOut.length), bounds, records };
  }

  /** For each key, the bytes that its values take in a run. */
  private valueSizes(): Int32Array {
    const { list } = this;
    const sizes = new Int32Array(this.keys.count);
    for (let word = 0, start = 0; word < 2 * this.records; word += 2) {
      const size = list[word + 1] - start;
      sizes[list[word]] += sizeLength(size) + size;
      start += size;
    }
    return sizes;
  }

  private partitionBounds(sizes: Int32Array): Float64Array {
    const { starts, partitions } = this.keys;
    const bounds = new Float64Array(2 * this.partitions);
    for (let id = 0; id < sizes.length; id++) {
      const keySize = starts[id + 1] - starts[id];
      bounds[2 * partitions[id] + 1] += sizeLength(keySize) + keySize + sizeLength(sizes[id]) + sizes[id];
    }
    for (let start = 2; start < bounds.length; start += 2) {
      bounds[start] = bounds[start - 1];
      bounds[start + 1] += bounds[start];
    }
    return bounds;
  }

  /** Writes each entry's head, and turns `sizes` into the places where each key's values go. */
  private placeKeys(ids: Int32Array, sizes: Int32Array, bounds: Float64Array): Int32Array {
    const { text, starts, partitions } = this.keys;
    const { bytes } = this.laidOut;
    const next = Int32Array.from({ length: this.partitions }, (_, partition) => bounds[2 * partition]);
    for (let i = 0; i < ids.length; i++) {
      const id = ids[i];
      const keySize = starts[id + 1] - starts[id];
      const keyAt = putSize(bytes, next[partitions[id]], keySize);
      copyBytes(text.bytes, starts[id], starts[id + 1], bytes, keyAt);
      const valuesAt = putSize(bytes, keyAt + keySize, sizes[id]);
      next[partitions[id]] = valuesAt + sizes[id];
      sizes[id] = valuesAt;
    }
    return sizes;
  }

  private placeValues(places: Int32Array): void {
    const { list } = this;
    const from = this.values.bytes;
    const to = this.laidOut.bytes;
    for (let word = 0, start = 0; word < 2 * this.records; word += 2) {
      const end = list[word + 1];
      const at = putSize(to, places[list[word]], end - start);
      copyBytes(from, start, end, to, at);
      places[list[word]] = at + end - start;
      start = end;
    }
  }
}

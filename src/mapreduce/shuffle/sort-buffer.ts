// Collects records by key, and lays them out as a run. Each partition of such a run is a list of entries:
//
//   | key size | key | values' size | value size | value | value size | value | ...
//
// A size takes 7 bits a byte, lowest first, with the top bit set on all bytes but the last. Only the distinct keys
// are sorted; a key's values follow it in the order in which they were written.
import { KB } from "../../errors/sizes.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";
import * as K from "../../kernel/layout.ts";
import { DataInput } from "../../writable/data-input.ts";
import { DataOutput } from "../../writable/data-output.ts";
import type { Writable } from "../../writable/writable.ts";
import type { Codec } from "./codec.ts";
import { sortByComparator } from "./comparator-sort.ts";
import type { KeyOrder } from "./key-order.ts";
import { ListedKeys } from "./listed-keys.ts";

/** Records reach the kernel in batches of this size. */
const STAGING_BYTES = 16 * KB;
const FIRST_SLOTS = 1024;
/** The part of the slots that may be taken. */
const MOST_LOAD = 3 / 4;
/** Beside its bytes, a key takes up to three slots and two items. */
const KEY_COST = 3 * K.SLOT_BYTES + 2 * K.ITEM_BYTES;
/** Sorting with a comparator may hold every key as an object. */
const KEY_OBJECT_COST = 100;

export interface LaidOut {
  /** The run in kernel memory, valid until the buffer is next drained. */
  address: number;
  size: number;
  /** The start and the end of each partition, from `address`. */
  bounds: Float64Array;
  records: number;
}

export class SortBuffer {
  records = 0;
  /** The part of its capacity that the buffer will need to lay its records out, as of the last batch. */
  fullness = 0;
  private readonly staged = new DataOutput(2 * STAGING_BYTES);
  private stagedRecords = 0;
  private stagedBytes = 0;
  private hasReadBack = false;
  private readonly batchBytes: number;
  /** The first word of the kernel's state, and its address. */
  private readonly state: number;
  private readonly collector: number;
  private readonly ends: number;
  private readonly batch: Region;
  private readonly keys: Region;
  private readonly values: Region;
  private readonly slots: Region;
  private readonly items: Region;
  private readonly laidOut: Region;
  private readonly kernel: Kernel;
  private readonly capacity: number;
  private readonly order: KeyOrder;
  private readonly valueCodec: Codec<Writable>;
  private readonly partitions: number;
  /** If given, it is asked once for each distinct key of a sorted run, and all records are added to partition 0. */
  private readonly partitionOf?: (key: Writable) => number;

  constructor(
    kernel: Kernel,
    capacity: number,
    order: KeyOrder,
    valueCodec: Codec<Writable>,
    partitions: number,
    partitionOf?: (key: Writable) => number,
  ) {
    this.kernel = kernel;
    this.capacity = capacity;
    this.order = order;
    this.valueCodec = valueCodec;
    this.partitions = partitions;
    this.partitionOf = partitionOf;
    this.batchBytes = Math.min(STAGING_BYTES, Math.ceil(capacity / 4));
    this.collector = kernel.allocate(K.COLLECTOR_BYTES);
    this.state = this.collector / 4;
    this.ends = kernel.allocate(4 * partitions);
    this.batch = new Region(kernel, 2 * STAGING_BYTES);
    // Only what is used becomes resident, so each has room for the most that it can take.
    const region = (): Region => new Region(kernel, Math.ceil(capacity / 2) + 4 * STAGING_BYTES);
    [this.keys, this.values, this.slots, this.items, this.laidOut] = [region(), region(), region(), region(), region()];
    // Random, so that no input collides on purpose. No order depends on it.
    kernel.words[this.state + K.COLLECTOR_SEED] = Math.random() * 2 ** 31;
  }

  add(key: Writable, value: Writable, partition: number): void {
    const { staged } = this;
    // Starting from the last whole record drops what a write that threw has left behind.
    const head = this.stagedBytes;
    staged.length = head;
    staged.claim(K.STAGED_HEAD_BYTES);
    this.order.codec.write(key, staged);
    const keyEnd = staged.length;
    this.valueCodec.write(value, staged);
    const { view, length } = staged;
    view.setInt32(head + 4 * K.STAGED_PARTITION, partition, true);
    view.setInt32(head + 4 * K.STAGED_VALUE_SIZE, length - keyEnd, true);
    view.setInt32(head + 4 * K.STAGED_KEY, keyEnd - head - K.STAGED_HEAD_BYTES, true);
    this.stagedBytes = length;
    this.stagedRecords++;
    this.records++;
    if (!this.hasReadBack) this.readBack(head + K.STAGED_HEAD_BYTES, keyEnd);
    if (length >= this.batchBytes) this.collect();
  }

  /** Empties the buffer. Within a partition, keys are in order if `sorted`, and else as first seen. */
  drain(sorted: boolean): LaidOut {
    this.collect();
    const { kernel, state, records, partitions } = this;
    const count = kernel.words[state + K.COLLECTOR_KEY_COUNT];
    this.items.ensure(2 * count * K.ITEM_BYTES);
    this.laidOut.ensure(this.usedBytes());
    const items = this.items.address;
    kernel.loops.listKeys(this.collector, items);
    if (sorted && this.partitionOf) this.assignPartitions(items, count, this.partitionOf);
    if (sorted) kernel.loops.sortItems(items, count, items + count * K.ITEM_BYTES);
    if (sorted && !this.order.byBytes) this.reorderByComparator(items, count);
    const { address } = this.laidOut;
    kernel.loops.layOut(this.collector, items, address, this.ends, partitions);

    const bounds = new Float64Array(2 * partitions);
    for (let partition = 0; partition < partitions; partition++) {
      bounds.fill(kernel.words[this.ends / 4 + partition] - address, 2 * partition + 1, 2 * partition + 3);
    }
    for (const word of [
      K.COLLECTOR_KEYS_USED,
      K.COLLECTOR_VALUES_USED,
      K.COLLECTOR_VALUES_DIFFER,
      K.COLLECTOR_KEY_COUNT,
    ])
      kernel.words[state + word] = 0;
    // The table keeps its size, since the next fill is likely to be like this one.
    kernel.loops.rehash(this.collector);
    this.records = this.fullness = 0;
    return { address, size: bounds[bounds.length - 1] | 0, bounds, records };
  }

  /** Reads the first record back, so that a class whose `readFields` is wrong fails at once and at a known line. */
  private readBack(keyStart: number, keyEnd: number): void {
    this.hasReadBack = true;
    const input = new DataInput(this.staged.bytes);
    this.order.codec.read(input.select(keyStart, keyEnd));
    this.valueCodec.read(input.select(keyEnd, this.staged.length));
  }

  private usedBytes(): number {
    const { words } = this.kernel;
    return words[this.state + K.COLLECTOR_KEYS_USED] + words[this.state + K.COLLECTOR_VALUES_USED];
  }

  /** Hands the staged records to the kernel. */
  private collect(): void {
    const { kernel, state, stagedBytes: size } = this;
    const word = (index: number): number => kernel.words[state + index];
    this.batch.ensure(size);
    this.keys.ensure(word(K.COLLECTOR_KEYS_USED) + size, word(K.COLLECTOR_KEYS_USED));
    this.values.ensure(word(K.COLLECTOR_VALUES_USED) + size, word(K.COLLECTOR_VALUES_USED));
    kernel.words[state + K.COLLECTOR_KEYS] = this.keys.address;
    kernel.words[state + K.COLLECTOR_VALUES] = this.values.address;
    const slotsNeeded = (word(K.COLLECTOR_KEY_COUNT) + this.stagedRecords) / MOST_LOAD + K.SPARE_SLOTS;
    if (slotsNeeded > word(K.COLLECTOR_SLOT_COUNT)) {
      const slotCount = Math.max(FIRST_SLOTS, 2 ** Math.ceil(Math.log2(slotsNeeded)));
      this.slots.ensure(slotCount * K.SLOT_BYTES);
      kernel.words[state + K.COLLECTOR_SLOTS] = this.slots.address;
      kernel.words[state + K.COLLECTOR_SLOT_COUNT] = slotCount;
      kernel.loops.rehash(this.collector);
    }
    this.staged.bytes.copy(kernel.bytes, this.batch.address, 0, size);
    kernel.loops.collect(this.collector, this.batch.address, this.batch.address + size);
    this.stagedBytes = this.stagedRecords = 0;
    const keyCost = KEY_COST + (this.order.byBytes ? 0 : KEY_OBJECT_COST);
    this.fullness = (2 * this.usedBytes() + word(K.COLLECTOR_KEY_COUNT) * keyCost) / this.capacity;
  }

  private assignPartitions(items: number, count: number, partitionOf: (key: Writable) => number): void {
    const keys = new ListedKeys(this.kernel, items, count, this.order.codec);
    for (let place = 0; place < count; place++) keys.setPartition(place, partitionOf(keys.read(place)));
  }

  private reorderByComparator(items: number, count: number): void {
    const keys = new ListedKeys(this.kernel, items, count, this.order.codec);
    keys.reorder(sortByComparator(keys, this.order));
  }
}

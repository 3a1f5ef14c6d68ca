// Collects records by key, and lays them out as a run. Each partition of such a run is a list of entries:
//
//   | key size | key | values' size | value size | value | value size | value | ...
//
// A size takes 7 bits a byte, lowest first, with the top bit set on all bytes but the last. Only the distinct keys
// are sorted; a key's values follow it in the order in which they were written.
import { Collector, Item, KeyEntry, Slot } from "#kernel-binary";
import { KB } from "../../errors/sizes.ts";
import { type Kernel, Region, randomSeed } from "../../kernel/kernel.ts";
import { SPARE_SLOTS } from "../../kernel/layout.ts";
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
/** The fraction of the hash table's slots that may be in use. */
const MAX_LOAD_FACTOR = 3 / 4;
/** Beside its bytes, a key takes up to three slots and two items. */
const KEY_COST = 3 * Slot.BYTES + 2 * Item.BYTES;
/** Sorting with a comparator may hold every key as an object. */
const KEY_OBJECT_COST = 100;
const MOVED_REGION_FACTOR = 1.5;

/** A region that moves leaves its old pages resident, so one that moves for a long record gets room for a longer one. */
function makeRoom(region: Region, size: number, kept = 0): void {
  if (size > region.size) region.ensure(Math.ceil(size * MOVED_REGION_FACTOR), kept);
}

export interface DrainedRun {
  /** The run in kernel memory, valid until the buffer is next drained. */
  address: number;
  size: number;
  /** The start and the end of each partition, from `address`. */
  bounds: Float64Array;
  records: number;
}

export class SortBuffer {
  records = 0;
  /** The fraction of the capacity that draining the buffer would need, as of the last batch. */
  fullness = 0;
  private readonly staged = new DataOutput(2 * STAGING_BYTES);
  private stagedRecords = 0;
  private stagedBytes = 0;
  private hasReadBack = false;
  private readonly batchBytes: number;
  private readonly collector: Collector;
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
    this.collector = kernel.create(Collector, { seed: randomSeed() });
    this.ends = kernel.allocate(4 * partitions);
    this.batch = new Region(kernel, 2 * STAGING_BYTES);
    // Only what is used becomes resident, so each region gets the largest size that it may need.
    const region = (): Region => new Region(kernel, Math.ceil(capacity / 2) + 4 * STAGING_BYTES);
    [this.keys, this.values, this.slots, this.items, this.laidOut] = [region(), region(), region(), region(), region()];
  }

  add(key: Writable, value: Writable, partition: number): void {
    const { staged } = this;
    // Starting from the last whole record drops what a write that threw has left behind.
    const head = this.stagedBytes;
    staged.length = head;
    staged.claim(KeyEntry.BYTES);
    this.order.codec.write(key, staged);
    const keyEnd = staged.length;
    this.valueCodec.write(value, staged);
    const { view, length } = staged;
    view.setInt32(head + KeyEntry.OFFSETS.partition, partition, true);
    view.setInt32(head + KeyEntry.OFFSETS.valueBytes, length - keyEnd, true);
    view.setInt32(head + KeyEntry.OFFSETS.keySize, keyEnd - head - KeyEntry.BYTES, true);
    this.stagedBytes = length;
    this.stagedRecords++;
    this.records++;
    if (!this.hasReadBack) this.readBack(head + KeyEntry.BYTES, keyEnd);
    if (length >= this.batchBytes) this.collect();
  }

  /** Empties the buffer. Within a partition, keys are in order if `sorted`, and else as first seen. */
  drain(sorted: boolean): DrainedRun {
    this.collect();
    const { kernel, collector, records, partitions } = this;
    const count = collector.keyCount;
    this.items.ensure(2 * count * Item.BYTES);
    makeRoom(this.laidOut, this.usedBytes());
    const items = this.items.address;
    kernel.loops.listKeys(collector.address, items);
    if (sorted) this.sort(items, count);
    const { address } = this.laidOut;
    kernel.loops.layOut(collector.address, items, address, this.ends, partitions);

    const bounds = new Float64Array(2 * partitions);
    for (let partition = 0; partition < partitions; partition++) {
      bounds.fill(kernel.words[this.ends / 4 + partition] - address, 2 * partition + 1, 2 * partition + 3);
    }
    // The table keeps its size, since the next fill is likely to be like this one.
    kernel.loops.rehash(collector.address);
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
    return this.collector.keysUsed + this.collector.valuesUsed;
  }

  /** Hands the staged records to the kernel. */
  private collect(): void {
    const { kernel, collector, stagedBytes: size } = this;
    makeRoom(this.batch, size);
    makeRoom(this.keys, collector.keysUsed + size, collector.keysUsed);
    makeRoom(this.values, collector.valuesUsed + size, collector.valuesUsed);
    collector.keys = this.keys.address;
    collector.values = this.values.address;
    const slotsNeeded = (collector.keyCount + this.stagedRecords) / MAX_LOAD_FACTOR + SPARE_SLOTS;
    if (slotsNeeded > collector.slotCount) {
      const slotCount = Math.max(FIRST_SLOTS, 2 ** Math.ceil(Math.log2(slotsNeeded)));
      this.slots.ensure(slotCount * Slot.BYTES);
      collector.slots = this.slots.address;
      collector.slotCount = slotCount;
      kernel.loops.rehash(collector.address);
    }
    this.staged.bytes.copy(kernel.bytes, this.batch.address, 0, size);
    kernel.loops.collect(collector.address, this.batch.address, this.batch.address + size);
    this.stagedBytes = this.stagedRecords = 0;
    const keyCost = KEY_COST + (this.order.byBytes ? 0 : KEY_OBJECT_COST);
    this.fullness = (2 * this.usedBytes() + collector.keyCount * keyCost) / this.capacity;
  }

  /** Sorts the listed keys. If `partitionOf` is given, it first assigns their partitions. */
  private sort(items: number, count: number): void {
    const { kernel, order, partitionOf } = this;
    if (partitionOf) new ListedKeys(kernel, items, count, order.codec).assignPartitions(partitionOf);
    kernel.loops.sortItems(items, count, items + count * Item.BYTES);
    if (order.byBytes) return;
    const keys = new ListedKeys(kernel, items, count, order.codec);
    keys.reorder(sortByComparator(keys, order));
  }
}

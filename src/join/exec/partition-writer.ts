import { Item } from "#kernel-binary";
import type { Run, SpillFile } from "../../engine/program.ts";
import { finishRun } from "../../engine/runs.ts";
import { PARTITION_GAP } from "../../kernel/join-layout.ts";
import { type Kernel, Region, sizedTexts } from "../../kernel/kernel.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";
import type { Splitters } from "./splitter-sample.ts";

/** A record takes at least 8 bytes, and the number of its partition takes 2. */
const CHOICE_BYTES_PER_RECORD_BYTE = 1 / 4;

/**
 * A number of partitions to fill by hash, or the last key of each range but the final one. With `alone`, each of the
 * keys gets its own partition, between those of the ranges.
 */
export type Partitioning = number | string[] | { alone: Splitters };

export function partitionCount(partitioning: Partitioning): number {
  if (typeof partitioning === "number") return partitioning;
  return "alone" in partitioning ? 2 * partitioning.alone.count + 1 : partitioning.length + 1;
}

/** Under an `alone` partitioning, whether this partition holds a single key and not a range. */
export function holdsOneKey(partition: number): boolean {
  return partition % 2 === 1;
}

/** Writes records to a spill file as a run. */
export class PartitionWriter {
  private readonly out: Region;
  private readonly choices: Region;
  private readonly bounds: Region;
  private readonly splitters: Region;
  private stored?: string[];
  private readonly kernel: Kernel;

  constructor(kernel: Kernel, capacity: number) {
    this.kernel = kernel;
    this.out = new Region(kernel, capacity);
    this.choices = new Region(kernel, Math.ceil(capacity * CHOICE_BYTES_PER_RECORD_BYTE));
    this.bounds = new Region(kernel, 0);
    this.splitters = new Region(kernel, 0);
  }

  /** If `sketch` is the address of one, the records are also added to that. */
  write(spill: SpillFile, start: number, end: number, keyOffset: number, partitioning: Partitioning, sketch = 0): Run {
    const { kernel, out, choices, bounds } = this;
    const partitions = partitionCount(partitioning);
    const size = end - start + partitions * PARTITION_GAP;
    out.ensure(size);
    choices.ensure(Math.ceil((end - start) * CHOICE_BYTES_PER_RECORD_BYTE));
    bounds.ensure(2 * 4 * partitions);
    kernel.view(bounds.address, 4 * partitions).fill(0);
    if (typeof partitioning === "number" || partitions === 1)
      kernel.loops.chooseByHash(start, end, keyOffset, partitions, choices.address, bounds.address, sketch);
    else {
      if (sketch) kernel.loops.sketchRecords(sketch, start, end, keyOffset);
      const alone = "alone" in partitioning;
      const { items, count } = alone ? partitioning.alone : this.store(partitioning);
      kernel.loops.chooseByRange(start, end, keyOffset, items, count, alone, choices.address, bounds.address);
    }
    kernel.loops.scatter(start, end, partitions, choices.address, bounds.address, out.address);

    const inFile = new Float64Array(2 * partitions);
    const shift = spill.size - out.address;
    for (let partition = 0, word = bounds.address / 4; partition < partitions; partition++, word++) {
      inFile[2 * partition] = kernel.words[word] + shift;
      inFile[2 * partition + 1] = kernel.words[word + partitions] + shift;
    }
    spill.append(kernel.view(out.address, size));
    return finishRun(spill, inFile);
  }

  /** Stores a sort item for each key, followed by the keys. */
  private store(keys: string[]): Splitters {
    const { kernel, splitters } = this;
    if (keys === this.stored) return { items: splitters.address, count: keys.length };
    const texts = sizedTexts(keys.map((key) => Buffer.from(key, "latin1")));
    splitters.ensure(Item.BYTES * keys.length + texts.length);
    let address = splitters.address + Item.BYTES * keys.length;
    kernel.bytes.set(texts, address);
    keys.forEach((key, at) => {
      new Item(kernel, splitters.address + at * Item.BYTES).key = address;
      address += KEY_BYTES + key.length;
    });
    this.stored = keys;
    return { items: splitters.address, count: keys.length };
  }
}

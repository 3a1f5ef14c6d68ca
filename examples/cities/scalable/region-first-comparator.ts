import { NaturalKeyComparator } from "./natural-key-comparator.ts";
import type { TaggedKey } from "./tagged-key.ts";

/** Keeps each group together, and within it puts the region before the cities. */
export class RegionFirstComparator extends NaturalKeyComparator {
  override compare(a: TaggedKey, b: TaggedKey): number {
    return super.compare(a, b) || a.dataSet - b.dataSet;
  }
}

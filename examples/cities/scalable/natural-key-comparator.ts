import { Text, WritableComparator } from "mrjoin";
import type { TaggedKey } from "./tagged-key.ts";

/** Groups a region and its cities into one call of `reduce`. */
export class NaturalKeyComparator extends WritableComparator<TaggedKey> {
  override compare(a: TaggedKey, b: TaggedKey): number {
    return Text.compare(a.naturalKey, b.naturalKey);
  }
}

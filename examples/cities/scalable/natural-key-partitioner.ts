import { Partitioner, Text } from "mrjoin";
import type { TaggedKey } from "./tagged-key.ts";

/** Sends a region and its cities to the same reducer, although their keys differ in the tag. */
export class NaturalKeyPartitioner extends Partitioner<TaggedKey, Text> {
  getPartition(key: TaggedKey, _value: Text, numPartitions: number): number {
    return (Text.hash(key.naturalKey) & 0x7fffffff) % numPartitions;
  }
}

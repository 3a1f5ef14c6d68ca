import type { ReduceContext, Text } from "mrjoin";
import { DataSet } from "../common/data-sets.ts";
import { JoinReducer } from "../common/join-reducer.ts";
import type { TaggedKey } from "./tagged-key.ts";

/** The region comes first, so it is all that is held, however many cities follow. */
export class StreamingReducer extends JoinReducer<TaggedKey, Text> {
  override reduce(
    { naturalKey }: TaggedKey,
    names: Iterable<Text>,
    context: ReduceContext<TaggedKey, Text, Text>,
  ): void {
    let region: Text | undefined;
    for (const name of names) {
      if (context.getCurrentKey().dataSet === DataSet.CITY) this.join(naturalKey, name, region, context);
      else region = this.onlyRegion(naturalKey, region, name);
    }
  }
}

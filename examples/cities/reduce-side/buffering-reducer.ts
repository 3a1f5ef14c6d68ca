import type { Context, Text } from "mrjoin";
import { DataSet } from "../common/data-sets.ts";
import { JoinReducer } from "../common/join-reducer.ts";
import type { TaggedValue } from "./tagged-value.ts";

/** The region may come last, so all cities of a key are held until its values have been read. */
export class BufferingReducer extends JoinReducer<Text, TaggedValue> {
  override reduce(key: Text, values: Iterable<TaggedValue>, context: Context<Text, Text>): void {
    let region: Text | undefined;
    const cities: Text[] = [];
    for (const { tag, text } of values) {
      if (tag === DataSet.CITY) cities.push(text);
      else region = this.onlyRegion(key.get(), region, text);
    }
    for (const city of cities) this.join(key.get(), city, region, context);
  }
}

import { type Context, MultipleOutputs, Reducer, Text } from "mrjoin";

/** The named output for cities that have no region. */
export const UNMATCHED = "unmatched";
const NO_REGION = `cities without a region, written to ${UNMATCHED}-r-*`;

/** What both joins do about a key with no region, or with several. */
export abstract class JoinReducer<K, V> extends Reducer<K, V, Text, Text> {
  private strict = false;
  private outputs!: MultipleOutputs;

  override setup(context: Context<Text, Text>): void {
    this.strict = context.getConfiguration().getBoolean("cities.strict", false);
    this.outputs = new MultipleOutputs(context);
  }

  /** Writes the city with its region, or sets it aside if there is none. */
  protected join(key: string, city: Text, region: Text | undefined, context: Context<Text, Text>): void {
    if (region) {
      context.write(city, region);
    } else if (this.strict) {
      throw new Error(`the city ${city} has no region ${key}, and cities.strict is set`);
    } else {
      this.outputs.write(UNMATCHED, city, new Text(key));
      context.getCounter("Cities", "Without a region").increment();
      context.warn(NO_REGION, key);
    }
  }

  /** Returns `region`, unless the key already has one. */
  protected onlyRegion(key: string, earlier: Text | undefined, region: Text): Text {
    if (earlier) throw new Error(`${key} has several regions, ${earlier} and ${region}; keep one in the region file`);
    return region;
  }
}

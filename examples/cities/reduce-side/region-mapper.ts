import { type Context, type CsvRecord, type LongWritable, Mapper, Text } from "mrjoin";
import { DataSet, joinKey } from "../common/data-sets.ts";
import { TaggedValue } from "./tagged-value.ts";

export class RegionMapper extends Mapper<LongWritable, CsvRecord, Text, TaggedValue> {
  override map(_offset: LongWritable, region: CsvRecord, context: Context<Text, TaggedValue>): void {
    context.write(new Text(joinKey(region)), new TaggedValue(DataSet.REGION, new Text(region.get("Name"))));
  }
}

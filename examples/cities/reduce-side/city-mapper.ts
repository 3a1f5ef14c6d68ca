import { type Context, type CsvRecord, type LongWritable, Mapper, Text } from "mrjoin";
import { DataSet, joinKey } from "../common/data-sets.ts";
import { TaggedValue } from "./tagged-value.ts";

export class CityMapper extends Mapper<LongWritable, CsvRecord, Text, TaggedValue> {
  override map(_offset: LongWritable, city: CsvRecord, context: Context<Text, TaggedValue>): void {
    context.write(new Text(joinKey(city)), new TaggedValue(DataSet.CITY, new Text(city.get("AccentCity"))));
  }
}

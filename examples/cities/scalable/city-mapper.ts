import { type Context, type CsvRecord, type LongWritable, Mapper, Text } from "mrjoin";
import { DataSet, joinKey } from "../common/data-sets.ts";
import { TaggedKey } from "./tagged-key.ts";

export class CityMapper extends Mapper<LongWritable, CsvRecord, TaggedKey, Text> {
  override map(_offset: LongWritable, city: CsvRecord, context: Context<TaggedKey, Text>): void {
    context.write(new TaggedKey(joinKey(city), DataSet.CITY), new Text(city.get("AccentCity")));
  }
}

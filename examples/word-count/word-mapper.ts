import { type Context, LongWritable, Mapper, Text } from "mrjoin";

const ONE = new LongWritable(1);

/** A word is whatever stands between spaces, as in Hadoop's own example. */
export class WordMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
  override map(_offset: LongWritable, line: Text, context: Context<Text, LongWritable>): void {
    for (const word of line.get().match(/\S+/g) ?? []) context.write(new Text(word), ONE);
  }
}

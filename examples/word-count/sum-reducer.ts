import { type Context, LongWritable, Reducer, type Text } from "mrjoin";

/** A sum of sums is the same sum, so this serves as the combiner too. */
export class SumReducer extends Reducer<Text, LongWritable, Text, LongWritable> {
  override reduce(word: Text, counts: Iterable<LongWritable>, context: Context<Text, LongWritable>): void {
    let sum = 0;
    for (const count of counts) sum += count.get();
    context.write(word, new LongWritable(sum));
  }
}

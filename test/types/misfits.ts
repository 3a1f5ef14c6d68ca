// Checked, not run. Each marked line must fail to compile, and everything else must pass.
import {
  type Context,
  CsvInputFormat,
  type CsvRecord,
  DoubleWritable,
  IntWritable,
  Job,
  LongWritable,
  MapDriver,
  Mapper,
  MultipleInputs,
  Partitioner,
  ReduceDriver,
  Reducer,
  Text,
  TextInputFormat,
  WritableComparator,
} from "mrjoin";

class LineToInt extends Mapper<LongWritable, Text, Text, IntWritable> {
  override map(offset: LongWritable, line: Text, context: Context<Text, IntWritable>): void {
    context.write(line, new IntWritable(1));
    // @ts-expect-error: a long is not an int
    context.write(line, offset);
    // @ts-expect-error: a string is not a Text
    context.write("word", new IntWritable(1));
  }
}
class LineToText extends Mapper<LongWritable, Text, Text, Text> {}
class RowToInt extends Mapper<LongWritable, CsvRecord, Text, IntWritable> {}
class IntSum extends Reducer<Text, IntWritable, Text, IntWritable> {}
class IntMean extends Reducer<Text, IntWritable, Text, DoubleWritable> {}
class LongSum extends Reducer<Text, LongWritable, Text, LongWritable> {}
class ByNumber extends WritableComparator<IntWritable> {}
class NumberPartitioner extends Partitioner<IntWritable, IntWritable> {
  getPartition(key: IntWritable): number {
    return key.get();
  }
}

const job = Job.getInstance<Text, IntWritable>();
job.setMapperClass(LineToInt).setCombinerClass(IntSum).setReducerClass(IntMean);
job.setMapOutputKeyClass(Text).setMapOutputValueClass(IntWritable);
MultipleInputs.addInputPath(job, "in", CsvInputFormat, RowToInt);
MultipleInputs.addInputPath(job, "in", new TextInputFormat(), LineToInt);

// @ts-expect-error: the mapper writes texts, and the reducer takes ints
job.setMapperClass(LineToText);
// @ts-expect-error: the mapper writes ints, and the reducer takes longs
job.setReducerClass(LongSum);
// @ts-expect-error: a combiner must write what it reads
job.setCombinerClass(IntMean);
// @ts-expect-error: the input is lines, and the mapper takes rows
job.setMapperClass(RowToInt);
// @ts-expect-error: the job's mapper takes lines
job.setInputFormatClass(CsvInputFormat);
// @ts-expect-error: the format yields rows, and the mapper takes lines
MultipleInputs.addInputPath(job, "in", CsvInputFormat, LineToInt);
// @ts-expect-error: this input's mapper does not fit the reducer
MultipleInputs.addInputPath(job, "in", TextInputFormat, LineToText);
// @ts-expect-error: the keys are texts
job.setMapOutputKeyClass(IntWritable);
// @ts-expect-error: the values are ints
job.setMapOutputValueClass(DoubleWritable);
// @ts-expect-error: the keys are texts
job.setSortComparatorClass(ByNumber);
// @ts-expect-error: the keys are texts
job.setGroupingComparatorClass(ByNumber);
// @ts-expect-error: the keys are texts
job.setPartitionerClass(NumberPartitioner);
// @ts-expect-error: leaving out the job's types does not turn the checks off
Job.getInstance().setMapperClass(LineToText).setReducerClass(IntSum);

const mapped = await new MapDriver(LineToInt).withInput(new LongWritable(), new Text()).run();
mapped.output satisfies [Text, IntWritable][];
// @ts-expect-error: the reducer takes ints
new ReduceDriver(IntSum).withInput(new Text(), [new Text()]);

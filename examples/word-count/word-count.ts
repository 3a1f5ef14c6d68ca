// Counts the words of text files.
//   mrjoin run examples/word-count/word-count.ts INPUT OUTDIR
import { type Configuration, FileInputFormat, FileOutputFormat, Job, LongWritable, Text } from "mrjoin";
import { SumReducer } from "./sum-reducer.ts";
import { WordMapper } from "./word-mapper.ts";

export default function wordCount([input, output]: string[], conf: Configuration): Job<Text, LongWritable> {
  const job = Job.getInstance<Text, LongWritable>(conf, "word count");
  FileInputFormat.addInputPath(job, input);
  FileOutputFormat.setOutputPath(job, output);
  job.setMapperClass(WordMapper);
  job.setMapOutputKeyClass(Text);
  job.setMapOutputValueClass(LongWritable);
  job.setCombinerClass(SumReducer);
  job.setReducerClass(SumReducer);
  return job;
}

// Sorts lines of "key<TAB>value" by key. With distinct keys, grouping saves the shuffle nothing.
import { type Configuration, FileInputFormat, FileOutputFormat, Job, KeyValueTextInputFormat, Text } from "mrjoin";

export default function sort([input, output]: string[], conf: Configuration): Job<Text, Text, Text, Text> {
  const job = Job.getInstance<Text, Text, Text, Text>(conf, "sort");
  FileInputFormat.addInputPath(job, input);
  FileOutputFormat.setOutputPath(job, output);
  return job.setInputFormatClass(KeyValueTextInputFormat).setOutputKeyClass(Text).setOutputValueClass(Text);
}

import { FileInputFormat, FileOutputFormat, Job, Mapper, Text } from "mrjoin";

/** Reads lines of the form "key value". */
export class PairMapper extends Mapper {
  map(_offset, line, context) {
    const [key, value = ""] = line.get().split(" ");
    context.write(new Text(key), new Text(value));
  }
}

/** A job that shuffles such pairs as texts, for a fixture to change. */
export function textJob([input, output], conf) {
  const job = Job.getInstance(conf, "fixture");
  FileInputFormat.addInputPath(job, input);
  FileOutputFormat.setOutputPath(job, output);
  return job.setMapperClass(PairMapper).setOutputKeyClass(Text).setOutputValueClass(Text);
}

/** A job module with several jobs, of which `-D case=NAME` picks one. Each changes a `textJob`. */
export function oneOf(cases) {
  return (args, conf) => cases[conf.get("case")](textJob(args, conf));
}

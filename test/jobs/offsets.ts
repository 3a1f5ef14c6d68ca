// Shuffles whole lines by their offsets, and writes how each starts.
import { LongWritable, Mapper, Reducer, Text } from "mrjoin";
import { textJob } from "./text-job.ts";

class StartReducer extends Reducer {
  reduce(offset, lines, context) {
    for (const line of lines) context.write(offset, new Text(line.get().slice(0, 5)));
  }
}

export default (args, conf) =>
  textJob(args, conf).setMapperClass(Mapper).setOutputKeyClass(LongWritable).setReducerClass(StartReducer);

// Two jobs in turn: a word count, then the words by their count.
import { IntWritable, KeyValueTextInputFormat, Mapper } from "mrjoin";
import wordCount from "../../examples/word-count/word-count.ts";
import { textJob } from "./text-job.ts";

class SwapMapper extends Mapper {
  map(word, count, context) {
    context.write(new IntWritable(Number(count.get())), word);
  }
}

export default ([input, output], conf) => [
  wordCount([input, `${output}-counts`], conf),
  textJob([`${output}-counts`, output], conf)
    .setInputFormatClass(KeyValueTextInputFormat)
    .setMapperClass(SwapMapper)
    .setOutputKeyClass(IntWritable),
];

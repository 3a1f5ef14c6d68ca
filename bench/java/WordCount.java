import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Word count from Hadoop's stock classes. */
public class WordCount {
  public static void main(String[] args) throws Exception {
    Driver.run(args, (job, inputs) -> {
      FileInputFormat.setInputPaths(job, inputs);
      job.setMapperClass(TokenCounterMapper.class);
      job.setCombinerClass(IntSumReducer.class);
      job.setReducerClass(IntSumReducer.class);
      job.setOutputValueClass(IntWritable.class);
    });
  }
}

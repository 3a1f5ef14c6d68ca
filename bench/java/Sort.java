import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;

/** Sorts lines of "key TAB value" by key, with the identity mapper and reducer. */
public class Sort {
  public static void main(String[] args) throws Exception {
    Driver.run(args, (job, inputs) -> {
      KeyValueTextInputFormat.setInputPaths(job, inputs);
      job.setInputFormatClass(KeyValueTextInputFormat.class);
    });
  }
}

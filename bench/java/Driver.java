import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** Runs a job from a command line of -D options, input paths and an output path. */
final class Driver {
  interface Builder {
    void build(Job job, Path[] inputs) throws Exception;
  }

  static void run(String[] args, Builder builder) throws Exception {
    GenericOptionsParser options = new GenericOptionsParser(args);
    String[] paths = options.getRemainingArgs();
    Path[] inputs = new Path[paths.length - 1];
    for (int i = 0; i < inputs.length; i++) inputs[i] = new Path(paths[i]);
    Job job = Job.getInstance(options.getConfiguration());
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileOutputFormat.setOutputPath(job, new Path(paths[inputs.length]));
    builder.build(job, inputs);
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }
}

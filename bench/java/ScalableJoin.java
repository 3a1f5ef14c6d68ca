import java.io.IOException;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;

/** The scalable join, tuned as a Java programmer would: reused objects, and comparators that work on bytes. */
public class ScalableJoin {
  public static class Cities extends Mapper<LongWritable, Text, TaggedText, Text> {
    final TaggedText tagged = new TaggedText();
    final Text plain = new Text();

    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      Rows.read(tagged.tag, line, tagged.text, plain);
      context.write(tagged, plain);
    }
  }

  public static class Regions extends Cities {
    public Regions() {
      tagged.tag = Rows.REGION;
    }
  }

  public static class Grouping extends WritableComparator {
    public int compare(byte[] a, int aStart, int aSize, byte[] b, int bStart, int bSize) {
      int aSkip = WritableUtils.decodeVIntSize(a[aStart]), bSkip = WritableUtils.decodeVIntSize(b[bStart]);
      return compareBytes(a, aStart + aSkip, aSize - aSkip - 1, b, bStart + bSkip, bSize - bSkip - 1);
    }
  }

  public static class RegionFirst extends Grouping {
    public int compare(byte[] a, int aStart, int aSize, byte[] b, int bStart, int bSize) {
      int order = super.compare(a, aStart, aSize, b, bStart, bSize);
      return order != 0 ? order : a[aStart + aSize - 1] - b[bStart + bSize - 1];
    }
  }

  public static class ByText extends Partitioner<TaggedText, Text> {
    public int getPartition(TaggedText key, Text value, int partitions) {
      return (key.text.hashCode() & Integer.MAX_VALUE) % partitions;
    }
  }

  public static class Join extends Reducer<TaggedText, Text, Text, Text> {
    protected void reduce(TaggedText key, Iterable<Text> names, Context context)
        throws IOException, InterruptedException {
      Text region = null;
      for (Text name : names) {
        // Hadoop changes the key as the values go by.
        if (key.tag == Rows.REGION) region = new Text(name);
        else if (region != null) context.write(name, region);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Driver.run(args, (job, inputs) -> {
      MultipleInputs.addInputPath(job, inputs[0], TextInputFormat.class, Cities.class);
      MultipleInputs.addInputPath(job, inputs[1], TextInputFormat.class, Regions.class);
      job.setMapOutputKeyClass(TaggedText.class);
      job.setPartitionerClass(ByText.class);
      job.setSortComparatorClass(RegionFirst.class);
      job.setGroupingComparatorClass(Grouping.class);
      job.setReducerClass(Join.class);
    });
  }
}

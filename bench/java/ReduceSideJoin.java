import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;

/** The reduce-side join, which holds a key's cities until its values have been read. */
public class ReduceSideJoin {
  public static class Cities extends Mapper<LongWritable, Text, Text, TaggedText> {
    final TaggedText tagged = new TaggedText();
    final Text plain = new Text();

    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      Rows.read(tagged.tag, line, plain, tagged.text);
      context.write(plain, tagged);
    }
  }

  public static class Regions extends Cities {
    public Regions() {
      tagged.tag = Rows.REGION;
    }
  }

  public static class Join extends Reducer<Text, TaggedText, Text, Text> {
    protected void reduce(Text key, Iterable<TaggedText> values, Context context)
        throws IOException, InterruptedException {
      Text region = null;
      List<Text> cities = new ArrayList<>();
      for (TaggedText value : values) {
        if (value.tag == Rows.REGION) region = new Text(value.text);
        else cities.add(new Text(value.text));
      }
      if (region != null) for (Text city : cities) context.write(city, region);
    }
  }

  public static void main(String[] args) throws Exception {
    Driver.run(args, (job, inputs) -> {
      MultipleInputs.addInputPath(job, inputs[0], TextInputFormat.class, Cities.class);
      MultipleInputs.addInputPath(job, inputs[1], TextInputFormat.class, Regions.class);
      job.setMapOutputValueClass(TaggedText.class);
      job.setReducerClass(Join.class);
    });
  }
}

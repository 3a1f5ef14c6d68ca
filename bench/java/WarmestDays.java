import java.io.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/** examples/warmest-days, with reused objects and comparators that work on bytes. */
public class WarmestDays {
  /** Written as: size, station, temperature. */
  public static class Key implements WritableComparable<Key> {
    final Text station = new Text();
    double celsius;

    public void write(DataOutput out) throws IOException {
      station.write(out);
      out.writeDouble(celsius);
    }

    public void readFields(DataInput in) throws IOException {
      station.readFields(in);
      celsius = in.readDouble();
    }

    public int compareTo(Key other) {
      int order = station.compareTo(other.station);
      return order != 0 ? order : Double.compare(other.celsius, celsius);
    }

    public String toString() {
      return station + "\t" + Double.toString(celsius).replaceAll("\\.0$", "");
    }
  }

  public static class Readings extends Mapper<LongWritable, Text, Key, Text> {
    final Key key = new Key();
    final Text date = new Text();

    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String[] fields = line.toString().split(",");
      key.station.set(fields[0]);
      key.celsius = Double.parseDouble(fields[2]);
      date.set(fields[1]);
      context.write(key, date);
    }
  }

  public static class Grouping extends WritableComparator {
    public int compare(byte[] a, int aStart, int aSize, byte[] b, int bStart, int bSize) {
      int aSkip = WritableUtils.decodeVIntSize(a[aStart]), bSkip = WritableUtils.decodeVIntSize(b[bStart]);
      return compareBytes(a, aStart + aSkip, aSize - aSkip - 8, b, bStart + bSkip, bSize - bSkip - 8);
    }
  }

  public static class WarmestFirst extends Grouping {
    public int compare(byte[] a, int aStart, int aSize, byte[] b, int bStart, int bSize) {
      int order = super.compare(a, aStart, aSize, b, bStart, bSize);
      return order != 0 ? order : Double.compare(readDouble(b, bStart + bSize - 8), readDouble(a, aStart + aSize - 8));
    }
  }

  public static class ByStation extends Partitioner<Key, Text> {
    public int getPartition(Key key, Text date, int partitions) {
      return (key.station.hashCode() & Integer.MAX_VALUE) % partitions;
    }
  }

  public static class Top extends Reducer<Key, Text, Key, Text> {
    protected void reduce(Key key, Iterable<Text> dates, Context context) throws IOException, InterruptedException {
      int wanted = 3;
      for (Text date : dates) {
        if (wanted-- <= 0) break;
        context.write(key, date);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Driver.run(args, (job, inputs) -> {
      FileInputFormat.setInputPaths(job, inputs);
      job.setMapperClass(Readings.class);
      job.setOutputKeyClass(Key.class);
      job.setPartitionerClass(ByStation.class);
      job.setSortComparatorClass(WarmestFirst.class);
      job.setGroupingComparatorClass(Grouping.class);
      job.setReducerClass(Top.class);
    });
  }
}

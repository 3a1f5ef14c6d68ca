import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;

/** A text and its data set: the key of one join, and the value of the other. Written as: size, text, tag. */
public class TaggedText implements WritableComparable<TaggedText> {
  final Text text = new Text();
  byte tag = Rows.CITY;

  public void write(DataOutput out) throws IOException {
    text.write(out);
    out.writeByte(tag);
  }

  public void readFields(DataInput in) throws IOException {
    text.readFields(in);
    tag = in.readByte();
  }

  public int compareTo(TaggedText other) {
    int order = text.compareTo(other.text);
    return order != 0 ? order : tag - other.tag;
  }
}

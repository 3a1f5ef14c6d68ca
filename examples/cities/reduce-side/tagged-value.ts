import { type DataInput, type DataOutput, Text, type Writable } from "mrjoin";
import { DataSet } from "../common/data-sets.ts";

/** A name, tagged with whether it is a city's or a region's. */
export class TaggedValue implements Writable {
  tag: DataSet;
  text: Text;

  constructor(tag: DataSet = DataSet.REGION, text: Text = new Text()) {
    this.tag = tag;
    this.text = text;
  }

  write(output: DataOutput): void {
    output.writeByte(this.tag);
    this.text.write(output);
  }

  readFields(input: DataInput): void {
    this.tag = input.readByte() as DataSet;
    this.text.readFields(input);
  }

  toString(): string {
    return `${this.tag === DataSet.REGION ? "region" : "city"} ${this.text}`;
  }
}

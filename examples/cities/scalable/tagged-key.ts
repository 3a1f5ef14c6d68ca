import { type DataInput, type DataOutput, Text, type WritableComparable } from "mrjoin";
import { DataSet } from "../common/data-sets.ts";

/** The join key with the data set beside it. Only keys are sorted, so the tag has moved here from the value. */
export class TaggedKey implements WritableComparable<TaggedKey> {
  naturalKey: string;
  dataSet: DataSet;

  constructor(naturalKey: string = "", dataSet: DataSet = DataSet.REGION) {
    this.naturalKey = naturalKey;
    this.dataSet = dataSet;
  }

  write(output: DataOutput): void {
    output.writeUTF(this.naturalKey);
    output.writeByte(this.dataSet);
  }

  readFields(input: DataInput): void {
    this.naturalKey = input.readUTF();
    this.dataSet = input.readByte() as DataSet;
  }

  compareTo(other: TaggedKey): number {
    return Text.compare(this.naturalKey, other.naturalKey) || this.dataSet - other.dataSet;
  }

  toString(): string {
    return `${this.naturalKey} (${this.dataSet === DataSet.REGION ? "region" : "city"})`;
  }
}

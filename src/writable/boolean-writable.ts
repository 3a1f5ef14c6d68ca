import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";
import type { WritableComparable } from "./writable.ts";

export class BooleanWritable implements WritableComparable<BooleanWritable> {
  private value: boolean;

  constructor(value: boolean = false) {
    this.value = value;
  }

  get(): boolean {
    return this.value;
  }

  set(value: boolean): void {
    this.value = value;
  }

  write(output: DataOutput): void {
    output.writeBoolean(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readBoolean();
  }

  compareTo(other: BooleanWritable): number {
    return Number(this.value) - Number(other.value);
  }

  toString(): string {
    return String(this.value);
  }
}

import { wrongArgument } from "../errors/arguments.ts";
import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";
import type { WritableComparable } from "./writable.ts";

function checked(value: boolean): boolean {
  if (typeof value === "boolean") return value;
  throw wrongArgument("a BooleanWritable", "true or false", value);
}

export class BooleanWritable implements WritableComparable<BooleanWritable> {
  private value: boolean;

  constructor(value: boolean = false) {
    this.value = checked(value);
  }

  get(): boolean {
    return this.value;
  }

  set(value: boolean): void {
    this.value = checked(value);
  }

  write(output: DataOutput): void {
    output.writeBoolean(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readBoolean();
  }

  compareTo(other: BooleanWritable): number {
    if (!(other instanceof BooleanWritable)) throw wrongArgument("compareTo()", "another BooleanWritable", other);
    return Number(this.value) - Number(other.value);
  }

  /** Makes `==` with true or false act on the value. */
  valueOf(): boolean {
    return this.value;
  }

  toString(): string {
    return String(this.value);
  }
}

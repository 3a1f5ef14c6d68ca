import { wrongArgument } from "../errors/arguments.ts";
import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";
import type { WritableComparable } from "./writable.ts";

function checked(value: Uint8Array): Uint8Array {
  if (value instanceof Uint8Array) return value;
  throw wrongArgument("a BytesWritable", "a Uint8Array or a Buffer", value);
}

/** Any bytes. They sort as unsigned numbers and print as hex, as in Hadoop. */
export class BytesWritable implements WritableComparable<BytesWritable> {
  private value: Uint8Array;

  constructor(value: Uint8Array = new Uint8Array()) {
    this.value = checked(value);
  }

  get(): Uint8Array {
    return this.value;
  }

  set(value: Uint8Array): void {
    this.value = checked(value);
  }

  write(output: DataOutput): void {
    output.writeInt(this.value.length);
    output.write(this.value);
  }

  readFields(input: DataInput): void {
    this.value = input.readBytes(input.readInt());
  }

  compareTo(other: BytesWritable): number {
    return Buffer.compare(this.value, other.value);
  }

  toString(): string {
    return Array.from(this.value, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  }
}

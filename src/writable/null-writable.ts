import type { WritableComparable } from "./writable.ts";

/** No value at all. Output formats leave it out, with its separator. */
export class NullWritable implements WritableComparable<NullWritable> {
  declare protected readonly kind: "null";
  private static readonly instance = new NullWritable();

  static get(): NullWritable {
    return NullWritable.instance;
  }

  write(): void {}

  readFields(): void {}

  compareTo(): number {
    return 0;
  }

  toString(): string {
    return "(null)";
  }
}

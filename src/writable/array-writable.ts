import { wrongArgument } from "../errors/arguments.ts";
import type { DataInput } from "./data-input.ts";
import type { DataOutput } from "./data-output.ts";
import type { Class, Writable } from "./writable.ts";

function checked<T>(values: T[]): T[] {
  if (Array.isArray(values)) return values;
  throw wrongArgument("an ArrayWritable", "an array", values);
}

/**
 * A list of Writables of one class. To shuffle it, name that class in a subclass, as in Hadoop:
 * `class Texts extends ArrayWritable<Text> { constructor(texts: Text[] = []) { super(Text, texts); } }`
 */
export class ArrayWritable<T extends Writable> implements Writable {
  private readonly elementClass: Class<T>;
  private values: T[];

  constructor(elementClass: Class<T>, values: T[] = []) {
    if (typeof elementClass !== "function")
      throw wrongArgument("an ArrayWritable", "the class of its elements first", elementClass);
    this.elementClass = elementClass;
    this.values = checked(values);
  }

  get(): T[] {
    return this.values;
  }

  set(values: T[]): void {
    this.values = checked(values);
  }

  write(output: DataOutput): void {
    output.writeInt(this.values.length);
    for (const value of this.values) {
      if (!(value instanceof this.elementClass))
        throw wrongArgument("this ArrayWritable", `elements of class ${this.elementClass.name}`, value);
      value.write(output);
    }
  }

  readFields(input: DataInput): void {
    this.values = [];
    for (let left = input.readInt(); left > 0; left--) {
      const value = new this.elementClass();
      value.readFields(input);
      this.values.push(value);
    }
  }

  toString(): string {
    return this.values.join(",");
  }
}

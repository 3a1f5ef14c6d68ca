import { ArrayWritable } from "./array-writable.ts";
import { BooleanWritable } from "./boolean-writable.ts";
import { BytesWritable } from "./bytes-writable.ts";
import { NullWritable } from "./null-writable.ts";
import { NumberWritable } from "./numbers.ts";
import { Text } from "./text.ts";

/** What a stock Writable holds. */
export function unwrap(item: unknown): unknown {
  if (typeof item !== "object" || item === null) return item;
  if (item instanceof NumberWritable) return item.valueOf();
  if (item instanceof Text || item instanceof BooleanWritable) return item.get();
  if (item instanceof BytesWritable || item instanceof ArrayWritable) return item.get();
  return item instanceof NullWritable ? null : item;
}

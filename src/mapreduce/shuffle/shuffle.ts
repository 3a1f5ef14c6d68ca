import type { Workspace } from "../../engine/program.ts";
import { finishRun } from "../../engine/runs.ts";
import { JobError, UsageError } from "../../errors/errors.ts";
import type { Class, Writable } from "../../writable/writable.ts";
import { checkMethods, WRITABLE } from "../api/check-methods.ts";
import type { JobDefinition } from "../api/definition.ts";
import { type Codec, keyCodec, valueCodec } from "./codec.ts";
import { KeyOrder } from "./key-order.ts";
import type { SortBuffer } from "./sort-buffer.ts";

/** The channel from mappers to reducers. */
export const RECORDS = "records";

function writableClass(type: Class<unknown> | undefined, role: "Key" | "Value"): Class<Writable> {
  if (!type)
    throw new UsageError(`a job with reducers must call setMapOutput${role}Class() or setOutput${role}Class()`);
  let item: object;
  try {
    item = new type() as object;
  } catch (cause) {
    const remedy = "give its constructor's parameters defaults, since readFields() fills an empty object";
    throw new JobError(`new ${type.name}() failed: ${cause}; ${remedy}`, { cause });
  }
  const missing = ["write", "readFields"].find((method) => typeof Reflect.get(item, method) !== "function");
  if (missing)
    throw new UsageError(`${type.name} cannot be shuffled: it is not a Writable, since it has no ${missing}()`);
  checkMethods(item, WRITABLE);
  return type as Class<Writable>;
}

/** What a job's records are, and how they are ordered and grouped. */
export class Shuffle {
  readonly keys: Codec<Writable>;
  readonly values: Codec<Writable>;
  readonly sort: KeyOrder;
  /** `sort` itself, unless the job has a grouping comparator. */
  readonly grouping: KeyOrder;
  /** Whether the job's partitioner or comparators could split one group over two calls of `reduce`. */
  readonly checksGroups: boolean;

  constructor(job: JobDefinition, partitions: number) {
    this.keys = keyCodec(writableClass(job.mapOutputKey ?? job.outputKey, "Key"));
    this.values = valueCodec(writableClass(job.mapOutputValue ?? job.outputValue, "Value"));
    this.sort = new KeyOrder(this.keys, job.sortComparator);
    this.grouping = job.groupingComparator ? new KeyOrder(this.keys, job.groupingComparator) : this.sort;
    this.checksGroups = this.grouping !== this.sort || (partitions > 1 && (!this.sort.byBytes || !!job.partitioner));
  }
}

/** Empties the buffer into a sorted run on `channel`. Returns how many records that holds. */
export function spillTo(workspace: Workspace, channel: string, buffer: SortBuffer): number {
  const { spill, kernel } = workspace;
  const { address, size, bounds, records } = buffer.drain(true);
  const start = spill.size;
  spill.append(kernel.view(address, size));
  for (let at = 0; at < bounds.length; at++) bounds[at] += start;
  workspace.send(channel, finishRun(spill, bounds));
  return records;
}

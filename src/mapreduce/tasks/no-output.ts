// A job that writes nothing is usually a mistake, but a filter may do so too.
import { TaskCounter } from "../../engine/metrics/counters.ts";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { plural } from "../../errors/wording.ts";
import type { Writable } from "../../writable/writable.ts";

/** The key in `TaskMetrics.sums` of the records that went to named outputs. */
export const NAMED_RECORDS = "named output records";

/** Whether a method seems to have returned its output: a Writable, a pair, a list of pairs or a generator. */
export function looksLikeRecords(value: unknown): boolean {
  if (!(value instanceof Object)) return false;
  if (Array.isArray(value))
    return value.length === 2 ? typeof value[0] === "string" || looksLikeRecords(value[0]) : looksLikeRecords(value[0]);
  const isGenerator = /Generator/.test(Object.prototype.toString.call(value));
  return isGenerator || ("key" in value && "value" in value) || typeof (value as Writable).readFields === "function";
}

/** Adds a warning to the metrics of a finished job that read records and wrote none. */
export function warnOfNoOutput(metrics: TaskMetrics, reducers: number): void {
  const count = (counter: TaskCounter): number => metrics.counters.findCounter(counter).getValue();
  const read = count(TaskCounter.MAP_INPUT_RECORDS);
  const mapped = count(TaskCounter.MAP_OUTPUT_RECORDS);
  const written = reducers > 0 ? count(TaskCounter.REDUCE_OUTPUT_RECORDS) : mapped;
  if (read === 0 || written > 0 || metrics.sums[NAMED_RECORDS] > 0) return;
  const role = mapped === 0 ? "mapper" : count(TaskCounter.REDUCE_INPUT_RECORDS) === 0 ? "combiner" : "reducer";
  const condition =
    role === "mapper"
      ? "no record passes its conditions (check the delimiter and the columns)"
      : "no group passes its conditions (check that the keys which should meet are equal)";
  const causes = `${condition}, it compares Writables with === instead of comparing their get(), or it returns its records instead of calling context.write()`;
  const message = `the job read ${plural(read, "record")} and wrote none, since its ${role} wrote nothing. Likely causes: ${causes}. --trace shows what it was given`;
  metrics.warn({ message, count: 0, samples: [] });
}

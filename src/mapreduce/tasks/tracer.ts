import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { AnyMapper } from "../api/definition.ts";
import { describe } from "../shuffle/codec.ts";
import type { OutputCollector } from "./task-context.ts";
import { MAP_TRACES, REDUCE_TRACES, type TracedCall, type TracedRecord, type TracedTask } from "./trace.ts";

const TRACED_CALLS = 20;
const RECORDS_PER_CALL = 12;

/** Wraps a task's output, and records the task's first calls and what they wrote. */
export class Tracer implements OutputCollector {
  private call?: TracedCall;
  private calls = 0;
  private readonly task: TracedTask;
  private readonly collector: OutputCollector & { partition?: number };

  /** The trace is added to `metrics` at once, so that it shows what led up to a failure. */
  constructor(
    metrics: TaskMetrics,
    number: number,
    about: Pick<TracedTask, "who" | "file" | "partition">,
    collector: OutputCollector & { partition?: number },
  ) {
    this.collector = collector;
    this.task = { ...about, calls: [], isTruncated: false };
    metrics.topK(about.file === undefined ? REDUCE_TRACES : MAP_TRACES).add([number, "", this.task]);
    this.begin("setup");
  }

  /** Whether a record given now would be noted. */
  get hasRoom(): boolean {
    return !!this.call && this.call.given.length < RECORDS_PER_CALL;
  }

  /** Starts a call of `map` or `reduce`, or of another method. */
  begin(method?: TracedCall["method"]): void {
    this.task.isTruncated ||= !method && ++this.calls > TRACED_CALLS;
    this.call =
      this.task.isTruncated && !method ? undefined : { given: [], givenCount: 0, wrote: [], wroteCount: 0, method };
    if (this.call) this.task.calls.push(this.call);
  }

  /** A stand-in for `mapper` that notes each call of `map`. */
  watch(mapper: AnyMapper): Pick<AnyMapper, "map"> {
    return {
      map: (key, value, context) => {
        this.begin();
        this.give(key, value);
        return mapper.map(key, value, context);
      },
    };
  }

  give(key: unknown, value: unknown): void {
    if (!this.call) return;
    this.call.givenCount++;
    if (this.hasRoom) this.call.given.push(recordOf(key, value));
  }

  /** Corrects the count of what the call was given, when it did not take all. */
  end(givenCount: number): void {
    if (this.call) this.call.givenCount = givenCount;
  }

  /** Marks the trace as incomplete, because other tasks read the rest of the file. */
  cut(): void {
    this.task.isTruncated = true;
  }

  write(key: unknown, value: unknown): void {
    this.collector.write(key, value);
    const { call } = this;
    if (call && call.wroteCount++ < RECORDS_PER_CALL)
      call.wrote.push({ ...recordOf(key, value), partition: this.collector.partition });
  }
}

function recordOf(key: unknown, value: unknown): TracedRecord {
  return { key: describe(key), value: describe(value) };
}

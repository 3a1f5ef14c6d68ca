import { HEAVY_GROUPS } from "../../engine/metrics/profile.ts";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { Writable } from "../../writable/writable.ts";
import { describe } from "../shuffle/codec.ts";
import { Groups } from "../shuffle/groups.ts";
import type { Tracer } from "./tracer.ts";

/** Groups that record their sizes for `--report` and their records for `--trace`. Other runs avoid this cost. */
export class ProfiledGroups extends Groups {
  private firstKey?: Writable;
  private recordsBefore = 0;
  private readonly metrics: TaskMetrics;
  private readonly tracer: Tracer | undefined;

  constructor(metrics: TaskMetrics, tracer: Tracer | undefined, ...parts: ConstructorParameters<typeof Groups>) {
    super(...parts);
    this.metrics = metrics;
    this.tracer = tracer;
  }

  override next(): boolean {
    // The trace also shows the values that the reducer did not ask for.
    while (this.firstKey && this.tracer?.hasRoom && this.nextValue() !== undefined);
    const hasNext = super.next();
    const size = this.records - this.recordsBefore;
    const heavy = this.metrics.topK(HEAVY_GROUPS);
    if (this.firstKey && -size <= heavy.worst) heavy.add([-size, describe(this.firstKey)]);
    this.tracer?.end(size);
    this.tracer?.begin(hasNext ? undefined : "cleanup");
    this.recordsBefore = this.records;
    this.firstKey = hasNext ? this.current.read(this.keyCodec) : undefined;
    return hasNext;
  }

  override nextValue(): Writable | undefined {
    const value = super.nextValue();
    if (value !== undefined && this.tracer?.hasRoom) this.tracer.give(this.current.read(this.keyCodec), value);
    return value;
  }
}

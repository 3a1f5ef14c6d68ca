import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import type { JoinAccount } from "./account.ts";
import type { JoinPlan } from "./plan/plan.ts";

export interface JoinResult {
  /** As it was run. */
  plan: JoinPlan;
  metrics: TaskMetrics;
  account: JoinAccount;
}

import type { Tally } from "../job/tally.ts";
import type { JoinAccount } from "./account.ts";
import type { JoinPlan } from "./plan/plan.ts";

export interface JoinResult {
  /** As it was run. */
  plan: JoinPlan;
  tally: Tally;
  account: JoinAccount;
}

// Decides whether long inputs that cannot be read in place are joined as they arrive, or copied whole first.

import { LEFT, RIGHT } from "../kernel/join-layout.ts";
import { BAD_ROWS_OUTPUT } from "./plan/output-formats.ts";
import { type JoinPlan, makePlan } from "./plan/plan.ts";
import { totalBytes } from "./plan/side.ts";
import type { PreparedJoin } from "./prepare-join.ts";

/** Whether a plan reads each streamed side once, or else can open it again. */
function canStream({ request, opener }: PreparedJoin, plan: JoinPlan): boolean {
  if (plan.sortsOutput || request.maxRows !== undefined || request.options.report !== undefined) return false;
  if (plan.strategy === "broadcast")
    return !plan.sides[plan.build].expectedBytes && !request.sides[1 - plan.build].mustBeUnique;
  // A hash join learns only after its map stage that it must start again, to measure an enormous output.
  const canStartAgain = !opener.hasPipes && !(BAD_ROWS_OUTPUT in plan.tables);
  return plan.strategy === "hash" && !request.options.validate && canStartAgain;
}

/** Copies the rest of both sides, and plans the join from their full sizes. */
export async function planWhole({ request, sides, budget, opener }: PreparedJoin): Promise<JoinPlan> {
  await opener.copies.finish();
  for (const side of sides) Object.assign(side, { bytes: totalBytes(side.files), expectedBytes: undefined });
  return makePlan(request, sides, budget);
}

/** A plan that streams its sides if it can. */
export async function planStreaming(join: PreparedJoin): Promise<JoinPlan> {
  const { request, sides, budget, opener } = join;
  for (const side of sides) {
    const copy = opener.copies.headOf(side.files[0]);
    if (copy) side.expectedBytes = Math.max(side.bytes, copy.expectedBytes);
  }
  if (!sides[LEFT].expectedBytes && !sides[RIGHT].expectedBytes) return planWhole(join);
  const plan = makePlan(request, sides, budget);
  return canStream(join, plan) ? plan : planWhole(join);
}

/** The plan that replaces a streaming one that had to stop. A broadcast stops before it has used up any input. */
export async function planAgain(join: PreparedJoin, stopped: JoinPlan): Promise<JoinPlan> {
  if (stopped.strategy !== "broadcast") await join.openAgain();
  return planWhole(join);
}

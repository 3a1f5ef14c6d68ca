// Decides whether a long input that cannot be read in place is joined as it arrives, or copied whole first.

import { type JoinPlan, makePlan } from "./plan/plan.ts";
import { totalBytes } from "./plan/side.ts";
import type { PreparedJoin } from "./prepare-join.ts";

/** Only a broadcast reads a side just once. A partitioned join may start again to measure an enormous output. */
function canStream({ request, opener }: PreparedJoin, plan: JoinPlan): boolean {
  const probing = 1 - plan.build;
  const isHead = plan.sides.map(({ files }) => files.some((file) => opener.copies.isHead(file)));
  const readsKeysTwice =
    request.sides[probing].mustBeUnique || request.maxRows !== undefined || request.options.report !== undefined;
  return (
    plan.strategy === "broadcast" && !plan.sortsOutput && !readsKeysTwice && isHead[probing] && !isHead[plan.build]
  );
}

/** Copies the rest of both sides, and plans the join from their full sizes. */
export async function planWhole({ request, sides, budget, opener }: PreparedJoin): Promise<JoinPlan> {
  await opener.copies.finish();
  for (const side of sides) side.bytes = totalBytes(side.files);
  return makePlan(request, sides, budget);
}

/** A plan that streams a side if it can. */
export async function planStreaming(join: PreparedJoin): Promise<JoinPlan> {
  const { request, sides, budget, opener } = join;
  if (!sides.some(({ files }) => files.some((file) => opener.copies.isHead(file)))) return planWhole(join);
  const plan = makePlan(request, sides, budget);
  return canStream(join, plan) ? { ...plan, isStreamed: true } : planWhole(join);
}

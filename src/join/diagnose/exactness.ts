// Decides which figures are counted exactly. The others come from samples, and are left out unless they are reliable.

import { MB } from "../../errors/sizes.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import { SAMPLED_ROWS } from "../exec/key-stats.ts";
import type { JoinOptions } from "../options.ts";
import type { JoinPlan } from "../plan/plan.ts";

const EXACT_BYTES = 64 * MB;
/** One character and a line end. */
export const SHORTEST_ROW = 2;

/** A report is worth the time that exact counts take at any size. */
export function isCountedExactly({ sides, sizes }: JoinPlan, side: number, { report }: JoinOptions): boolean {
  if (sides[side].expectedBytes) return false;
  return report !== undefined || sides[side].bytes < (sizes.exact ?? EXACT_BYTES);
}

/** The sides whose unmatched keys need a log. The sample holds all the rows of a tiny side. */
export function sidesToLog(plan: JoinPlan, options: JoinOptions): number[] {
  const fitsSample = (side: number): boolean => plan.sides[side].bytes <= SAMPLED_ROWS * SHORTEST_ROW;
  return [LEFT, RIGHT].filter((side) => isCountedExactly(plan, side, options) && !fitsSample(side));
}

import type { Program, Recipe } from "../job/program.ts";
import type { JoinPlan } from "../join/plan/plan.ts";
import { createJoinProgram } from "../join/program.ts";
import { createJobProgram, type JobRecipe } from "./job/job-program.ts";

/** Makes a worker's or a container's own instance of a program. */
export async function loadProgram({ program, data }: Recipe): Promise<Program> {
  return program === "join" ? createJoinProgram(data as JoinPlan) : createJobProgram(data as JobRecipe);
}

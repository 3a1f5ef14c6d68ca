import type { Program, ProgramSpec } from "../engine/program.ts";
import { createJoinProgram } from "../join/exec/join-program.ts";
import type { JoinPlan } from "../join/plan/plan.ts";
import { createJobProgram, type JobSpec } from "../mapreduce/loading/load-program.ts";

/** Makes a worker's or a container's own instance of a program. */
export async function loadProgram({ program, data }: ProgramSpec): Promise<Program> {
  return program === "join" ? createJoinProgram(data as JoinPlan) : createJobProgram(data as JobSpec);
}

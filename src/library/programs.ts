import type { ProgramTable } from "../engine/program.ts";

/** How a worker thread or a container makes its own instance of a program. */
export const PROGRAMS: ProgramTable = {
  job: () => import("../mapreduce/loading/load-program.ts"),
  join: () => import("../join/exec/join-program.ts"),
  survey: () => import("../join/survey/survey-program.ts"),
};

import type { Program } from "../../engine/program.ts";
import { Configuration } from "../api/configuration.ts";
import type { JobOrigin } from "../api/job.ts";
import { JobProgram } from "../tasks/job-program.ts";
import type { TaskJob } from "../tasks/task-context.ts";
import { buildJobs } from "./job-module.ts";

/** A `TaskJob` as JSON. `conf` is the job's as it was run, which a script may have changed since it was built. */
export interface JobSpec extends Omit<TaskJob, "definition" | "conf"> {
  origin: JobOrigin;
  conf: [string, string][];
}

export async function createProgram({ origin, conf, ...settings }: JobSpec): Promise<Program> {
  const { definition } = (await buildJobs(origin))[origin.position];
  return new JobProgram({ ...settings, definition, conf: new Configuration(conf) });
}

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
  const given = new Configuration(origin.conf);
  const job = (await buildJobs(origin, given))[origin.position];
  // A class that is defined beside the job can reach these two. What it set would reach only its thread's later tasks.
  for (const shared of [given, job.getConfiguration()]) Object.freeze(shared);
  const { definition } = job;
  return new JobProgram({ ...settings, definition, conf: new Configuration(conf) });
}

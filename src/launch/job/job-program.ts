import { Configuration } from "../../job/configuration.ts";
import type { JobOrigin } from "../../job/job.ts";
import type { Program } from "../../job/program.ts";
import { RecordProgram } from "../../task/records/record-program.ts";
import type { RecordJob } from "../../task/records/task-context.ts";
import { buildJobs } from "./job-module.ts";

/** A `RecordJob` as JSON. `conf` is the job's as it was run, which a script may have changed since it was built. */
export interface JobRecipe extends Omit<RecordJob, "definition" | "conf"> {
  origin: JobOrigin;
  conf: [string, string][];
}

export async function createJobProgram({ origin, conf, ...settings }: JobRecipe): Promise<Program> {
  const { definition } = (await buildJobs(origin))[origin.position];
  return new RecordProgram({ ...settings, definition, conf: new Configuration(conf) });
}

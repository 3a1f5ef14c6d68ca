import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "../../errors/errors.ts";
import { WorkerHandle } from "../../runner/local/worker-handle.ts";
import { Configuration } from "../api/configuration.ts";
import type { AnyJob } from "../api/job.ts";
import { JobBudget } from "../submit/job-budget.ts";
import { bundleJob } from "./bundle.ts";
import { buildJobs } from "./job-module.ts";

/** Loads a TypeScript or JavaScript job module that returns a chain of jobs. Run them in the order given. */
export async function loadJobs(
  module: string | URL,
  args: string[] = [],
  conf: Configuration = new Configuration(),
): Promise<AnyJob[]> {
  const path = String(module).startsWith("file:") ? fileURLToPath(module) : resolve(module as string);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new UsageError(`there is no job file ${module}`);
  WorkerHandle.warmUp(new JobBudget(conf).resources);
  const origin = { path, code: await bundleJob(path), args: [...args], conf: [...conf] };
  const jobs = await buildJobs(origin);
  return jobs.map((job, position) => Object.assign(job, { origin: { ...origin, position } }));
}

/** Loads a TypeScript or JavaScript job module. Unlike a job built inline, the job can run on many threads. */
export async function loadJob(module: string | URL, args: string[] = [], conf?: Configuration): Promise<AnyJob> {
  const jobs = await loadJobs(module, args, conf);
  if (jobs.length > 1) throw new UsageError(`${module} returns ${jobs.length} jobs; load it with loadJobs()`);
  return jobs[0];
}

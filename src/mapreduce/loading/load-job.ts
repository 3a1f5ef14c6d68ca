import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "../../errors/errors.ts";
import type { Configuration } from "../api/configuration.ts";
import type { Job } from "../api/job.ts";
import { bundleJob } from "./bundle.ts";
import { buildJobs } from "./job-module.ts";

/** Bundles a job module and builds its jobs. Each notes how other threads can build it again. */
export async function loadJobModule(module: string | URL, args: string[], conf: Configuration): Promise<Job[]> {
  const path = String(module).startsWith("file:") ? fileURLToPath(module) : resolve(module as string);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new UsageError(`there is no job file ${module}`);
  const origin = { path, ...(await bundleJob(path)), args: [...args], conf: [...conf] };
  const jobs = await buildJobs(origin);
  return jobs.map((job, position) => Object.assign(job, { origin: { ...origin, position } }));
}

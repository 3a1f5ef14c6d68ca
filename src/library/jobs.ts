// The library's ways to load and run jobs. They differ from the command's in how errors name options.

import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import { UsageError } from "../errors/errors.ts";
import { Configuration } from "../mapreduce/api/configuration.ts";
import type { AnyJob, CompletionOptions, Job } from "../mapreduce/api/job.ts";
import { jobSpelling } from "../mapreduce/api/job-spelling.ts";
import * as loading from "./load-jobs.ts";

function valuesOf(conf: Configuration | undefined): string[] {
  return conf instanceof Configuration ? Array.from(conf, ([, value]) => value) : [];
}

/** Loads a TypeScript or JavaScript job module that returns a chain of jobs. Run them in the order given. */
export function loadJobs(module: string | URL, args: string[] = [], conf?: Configuration): Promise<AnyJob[]> {
  const spelling = jobSpelling(() => [module, args, valuesOf(conf)].flat());
  return loading.loadJobs(module, args, conf).catch(spelling.rethrow);
}

/** Loads a TypeScript or JavaScript job module. Unlike a job built inline, the job can run on many threads. */
export async function loadJob(module: string | URL, args: string[] = [], conf?: Configuration): Promise<AnyJob> {
  const jobs = await loadJobs(module, args, conf);
  if (jobs.length > 1) throw new UsageError(`${module} returns ${jobs.length} jobs; load it with loadJobs()`);
  return jobs[0];
}

/** What `job.waitForCompletion` does. */
export async function launchJob(job: Job, options: CompletionOptions): Promise<TaskMetrics> {
  options.signal?.throwIfAborted();
  const { inputs, outputPath, cacheFiles } = job.definition;
  const paths = [...inputs.map(({ path }) => path), outputPath, ...cacheFiles, options.report];
  const spelling = jobSpelling(() => [...paths, ...valuesOf(job.getConfiguration())]);
  const { runJobs } = await import("./run-jobs.ts");
  return (await runJobs([job], { ...options, isLibrary: true }).catch(spelling.rethrow))[0];
}

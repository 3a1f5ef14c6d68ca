import { tmpdir } from "node:os";
import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import { untilAborted } from "../errors/abort.ts";
import { UsageError } from "../errors/errors.ts";
import { appendTo, commitUnlessStuck, isFolderPath, openDestination } from "../fs/destination.ts";
import type { Job } from "../mapreduce/api/job.ts";
import { runnerOptionsOf } from "../mapreduce/submit/runner-options.ts";
import { type FinishedJob, jobPage } from "../report/html/job-page.ts";

/** Runs jobs in order, and writes one HTML report of them to `path`. The file is opened before any job runs. */
export async function runReported(
  jobs: Job[],
  path: string,
  run: (job: Job) => Promise<TaskMetrics>,
  signal?: AbortSignal,
): Promise<TaskMetrics[]> {
  if (!path || isFolderPath(path)) throw new UsageError("--report takes the name of a file");
  const options = { ...runnerOptionsOf(jobs[0].getConfiguration()), tempDir: tmpdir() };
  await using destination = await openDestination(path, options);
  const finished: FinishedJob[] = [];
  for (const job of jobs)
    finished.push({ name: job.getJobName(), reducers: job.getNumReduceTasks(), metrics: await run(job) });
  await untilAborted(appendTo(destination.output, Buffer.from(jobPage(finished))), signal);
  await commitUnlessStuck(destination, signal);
  return finished.map(({ metrics }) => metrics);
}

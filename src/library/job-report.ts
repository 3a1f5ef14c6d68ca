import { tmpdir } from "node:os";
import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import { untilAborted } from "../errors/abort.ts";
import { UsageError } from "../errors/errors.ts";
import { appendTo, isFolderPath, openDestination } from "../fs/destination.ts";
import { resolvePath } from "../fs/file-systems.ts";
import type { Job } from "../mapreduce/api/job.ts";
import { runnerOptionsOf } from "../mapreduce/submit/runner-options.ts";
import { checkJob, placesReadBy } from "../mapreduce/submit/submit-job.ts";
import { type FinishedJob, jobPage } from "../report/html/job-page.ts";

/** Runs jobs in order, and writes one HTML report of them to `path`. The path is checked before any job runs. */
export async function runReported(
  jobs: Job[],
  path: string,
  run: (job: Job) => Promise<TaskMetrics>,
  signal?: AbortSignal,
): Promise<TaskMetrics[]> {
  if (!path || isFolderPath(path)) throw new UsageError("--report takes the name of a file");
  const options = { ...runnerOptionsOf(jobs[0].getConfiguration()), tempDir: tmpdir() };
  const report = await resolvePath(path, options);
  for (const job of jobs) {
    const used = [...(await placesReadBy(job)), await checkJob(job)];
    const clash = used.find((place) => place.contains(report));
    if (clash) {
      throw new UsageError(
        `the report ${path} would be in or replace ${clash}, which the job uses; write it to another place`,
      );
    }
  }
  await using destination = await openDestination(path, options);
  const finished: FinishedJob[] = [];
  for (const job of jobs)
    finished.push({ name: job.getJobName(), reducers: job.getNumReduceTasks(), metrics: await run(job) });
  await untilAborted(appendTo(destination.output, Buffer.from(jobPage(finished))), signal);
  await destination.commit();
  return finished.map(({ metrics }) => metrics);
}

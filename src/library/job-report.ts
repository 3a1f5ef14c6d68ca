import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import { UsageError } from "../errors/errors.ts";
import { isFolderPath, openDestination, writeWhole } from "../fs/destination.ts";
import { isHdfs } from "../fs/hdfs/hdfs-url.ts";
import { isInside } from "../fs/output-folder.ts";
import type { Job } from "../mapreduce/api/job.ts";
import { type FinishedJob, jobPage } from "../report/html/job-page.ts";

/** Runs jobs in turn, and writes one page about them to `path`. A place that cannot take it is refused first. */
export async function runReported(
  jobs: Job[],
  path: string,
  run: (job: Job) => Promise<TaskMetrics>,
): Promise<TaskMetrics[]> {
  if (!path || isFolderPath(path) || isHdfs(path))
    throw new UsageError("--report takes the name of a file on this machine");
  for (const { inputs, cacheFiles, outputPath } of jobs.map((job) => job.definition)) {
    const clash = [...inputs.map((input) => input.path), ...cacheFiles, outputPath].find(
      (used) => used && used !== "-" && isInside(used, path),
    );
    if (clash)
      throw new UsageError(
        `the report ${path} would be in or replace ${clash}, which the job uses; write it to another place`,
      );
  }
  const destination = openDestination(path, false);
  try {
    const finished: FinishedJob[] = [];
    for (const job of jobs)
      finished.push({ name: job.getJobName(), reducers: job.getNumReduceTasks(), metrics: await run(job) });
    await writeWhole(destination.output, jobPage(finished));
    await destination.commit();
    return finished.map(({ metrics }) => metrics);
  } finally {
    await destination.discard();
  }
}

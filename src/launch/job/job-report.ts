import { UsageError } from "../../errors/errors.ts";
import { isHdfs } from "../../fs/hdfs-url.ts";
import { isInside } from "../../fs/output-folder.ts";
import type { Job } from "../../job/job.ts";
import type { Tally } from "../../job/tally.ts";
import { type FinishedJob, jobPage } from "../../report/html/job-page.ts";
import { isFolderPath, openDestination, writeWhole } from "../output/destination.ts";

/** Runs jobs in turn, and writes one page about them to `path`. A place that cannot take it is refused first. */
export async function runReported(jobs: Job[], path: string, run: (job: Job) => Promise<Tally>): Promise<Tally[]> {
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
      finished.push({ name: job.getJobName(), reducers: job.getNumReduceTasks(), tally: await run(job) });
    await writeWhole(destination.output, jobPage(finished));
    await destination.commit();
    return finished.map(({ tally }) => tally);
  } finally {
    await destination.discard();
  }
}

// Checks, before any job of a chain runs, that nothing the chain writes replaces something else that it uses.
import { EnvironmentError, UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import { assertDistinct, describeFolder, describeOutput, type Output, type UsedFile } from "../fs/distinct-outputs.ts";
import type { Path } from "../fs/file-system.ts";
import { findInputs } from "../fs/find-inputs.ts";
import { localPath } from "../fs/local/local-file-system.ts";
import type { Job } from "../mapreduce/api/job.ts";
import { runnerOptionsOf } from "../mapreduce/submit/runner-options.ts";
import { namesReadBy, outputFolderOf, placesReadBy } from "../mapreduce/submit/submit-job.ts";

/** The files that a job would read now. A missing one is reported when the job starts, unless an earlier job writes it. */
async function filesReadBy(job: Job): Promise<UsedFile[]> {
  const options = runnerOptionsOf(job.getConfiguration());
  const orNone = (error: unknown): UsedFile[] => {
    if (error instanceof EnvironmentError) return [];
    throw error;
  };
  return (await Promise.all(namesReadBy(job).map((name) => findInputs(name, options).catch(orNone)))).flat();
}

/** A job's module, all that it imports, and the script that runs it. */
function sourcesOf({ origin }: Job): Promise<UsedFile[]> {
  // Under `node -e` there is no script, and the first argument is the user's.
  const hasScript = !process.execArgv.some((option) => /^(-[ep]+|--eval|--print)\b/.test(option));
  const paths = [...(origin?.sources ?? []), ...(hasScript ? process.argv.slice(1, 2) : [])];
  return Promise.all(
    paths.map(localPath).map(async (place) => ({ name: String(place), place, id: (await place.stat())?.id })),
  );
}

/** A job may write to an earlier job's folder only after another has read it, as an iteration does. */
async function assertNoOutputIsLost(jobs: Job[], folders: Path[]): Promise<void> {
  const unread = new Map<Path, Job>();
  for (const [index, job] of jobs.entries()) {
    const inputs = await placesReadBy(job);
    for (const [folder, writer] of unread) {
      if (inputs.some((input) => folder.contains(input) || input.contains(folder))) unread.delete(folder);
      else if (folders[index].contains(folder)) {
        const [first, second] = [writer, job].map((each) => quote(each.getJobName()));
        throw new UsageError(
          `the job ${second} would replace ${folder}, the output of ${first}; give each its own folder`,
        );
      }
    }
    unread.set(folders[index], job);
  }
}

/** `logs` are as for `assertDistinct`. */
export async function checkJobPaths(jobs: Job[], reportPath: string | undefined, logs: Output[]): Promise<void> {
  const writesFiles = reportPath !== undefined || logs.some(({ status }) => status?.type === "file");
  // A single job checks its own folder against its inputs.
  if (jobs.length === 1 && !writesFiles) return;
  const folders = await Promise.all(jobs.map(outputFolderOf));
  await assertNoOutputIsLost(jobs, folders);
  const replaced = await Promise.all(folders.map(describeFolder));
  const options = runnerOptionsOf(jobs[0].getConfiguration());
  const reports = reportPath === undefined ? [] : [await describeOutput(reportPath, options)];
  for (const [index, job] of jobs.entries()) {
    for (const { place: report } of reports) {
      const clash = report && [...(await placesReadBy(job)), folders[index]].find((used) => used.contains(report));
      if (clash) {
        throw new UsageError(
          `the report ${reportPath} would be in or replace ${clash}, which the job uses; write it to another place`,
        );
      }
    }
    const files = await filesReadBy(job);
    assertDistinct(reports, [...files, ...(await sourcesOf(job))], logs);
    // An input that no earlier job writes was the user's own, and no later job may replace it.
    const given = files.filter(({ place }) => place && !folders.slice(0, index).some((made) => made.contains(place)));
    for (const later of replaced.slice(index + 1)) assertDistinct([later], given);
  }
}

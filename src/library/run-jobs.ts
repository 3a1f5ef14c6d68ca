import { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import type { Output } from "../fs/distinct-outputs.ts";
import type { CompletionOptions, Job } from "../mapreduce/api/job.ts";
import { respellWarnings } from "../mapreduce/api/job-spelling.ts";
import { runnerOptionsOf } from "../mapreduce/submit/runner-options.ts";
import { submitJob } from "../mapreduce/submit/submit-job.ts";
import { printCounters, printWarnings } from "../report/job-summary.ts";
import { print, printNote } from "../report/print.ts";
import { withProgressLine } from "../report/progress-line.ts";
import { describeTrace } from "../report/trace.ts";
import { checkJobPaths } from "./job-paths.ts";
import { chooseRunner } from "./runners.ts";

function printTrace(job: Job, metrics: TaskMetrics): void {
  const trace = describeTrace(metrics, job.getNumReduceTasks(), !!job.definition.combiner);
  if (trace) print(trace);
}

interface RunOptions extends CompletionOptions {
  /** Whether warnings name options as the library spells them. */
  isLibrary?: boolean;
}

async function runJob(
  job: Job,
  { verbose = false, trace, report, isLibrary, ...control }: RunOptions,
): Promise<TaskMetrics> {
  const runner = await chooseRunner(runnerOptionsOf(job.getConfiguration()));
  if (!job.origin && !runner.isRemote) {
    printNote("this job was built inline, so it runs on one thread; load it with loadJob() to use every core");
  }
  // Collect metrics as tasks run, so that the trace can be printed even if the job fails.
  const partialMetrics = trace ? new TaskMetrics() : undefined;
  let metrics: TaskMetrics | undefined;
  try {
    metrics = await withProgressLine(verbose, control, (shown) =>
      submitJob(job, runner, { ...shown, isProfiled: report !== undefined, partialMetrics }),
    );
  } finally {
    if (partialMetrics) printTrace(job, metrics ?? partialMetrics);
  }
  if (verbose) printCounters(job.getJobName(), metrics.counters);
  if (isLibrary) respellWarnings(metrics.warnings);
  printWarnings(metrics.warnings);
  return metrics;
}

/** What `job.waitForCompletion` does, for jobs that run in turn. `logs` are where the command prints. */
export async function runJobs(jobs: Job[], options: RunOptions, logs: Output[] = []): Promise<TaskMetrics[]> {
  await checkJobPaths(jobs, options.report || undefined, logs);
  const run = (job: Job): Promise<TaskMetrics> => runJob(job, options);
  const allMetrics: TaskMetrics[] = [];
  if (options.report !== undefined)
    return (await import("./job-report.ts")).runReported(jobs, options.report, run, options.signal);
  for (const job of jobs) allMetrics.push(await run(job));
  return allMetrics;
}

import { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import type { RunControl } from "../engine/runner.ts";
import { UsageError } from "../errors/errors.ts";
import { InputOpener } from "../format/input-opener.ts";
import { isHdfs } from "../fs/hdfs/hdfs-url.ts";
import { assertWritableFolder, isInside, realPath } from "../fs/output-folder.ts";
import { Setting } from "../mapreduce/api/configuration.ts";
import type { CompletionOptions, Job, JobOrigin } from "../mapreduce/api/job.ts";
import { bundleJob } from "../mapreduce/loading/bundle.ts";
import type { JobSpec } from "../mapreduce/loading/load-program.ts";
import { CacheFiles, pathInContainer } from "../mapreduce/submit/cache-files.ts";
import { JobBudget } from "../mapreduce/submit/job-budget.ts";
import { layOutInputs } from "../mapreduce/submit/job-inputs.ts";
import { runnerOptionsOf } from "../mapreduce/submit/runner-options.ts";
import { JobProgram } from "../mapreduce/tasks/job-program.ts";
import { printCounters, printWarnings } from "../report/job-summary.ts";
import { print, printNote } from "../report/print.ts";
import { withProgressLine } from "../report/progress-line.ts";
import { describeTrace } from "../report/trace.ts";
import { runReported } from "./job-report.ts";
import { isOnYarn, runWork } from "./runners.ts";

/** Folders that jobs of this process wrote. A later job reads them as UTF-8, whatever its other inputs are in. */
const written = new Set<string>();

/** Refuses a job that could not run, before anything is read. Returns its output folder. */
export function checkJob(job: Job): string {
  const { inputs, outputPath, cacheFiles } = job.definition;
  if (inputs.length === 0) throw new UsageError("the job has no input; call FileInputFormat.addInputPath()");
  if (!outputPath) throw new UsageError("the job has no output; call FileOutputFormat.setOutputPath()");
  assertOutside(outputPath, [...inputs.map(({ path }) => path), ...cacheFiles]);
  assertWritableFolder(outputPath, job.getConfiguration().getBoolean(Setting.overwrite, false));
  return outputPath;
}

function assertOutside(folder: string, inputs: string[]): void {
  const inside = inputs.find((path) => path !== "-" && isInside(folder, path));
  if (inside)
    throw new UsageError(`the output folder ${folder} would replace the input ${inside}; choose another folder`);
}

/** The same job for another machine, which has neither this one's packages nor its folders. */
async function portable(origin: JobOrigin): Promise<JobOrigin> {
  const conf = origin.conf.filter(([name]) => name !== Setting.tempDir);
  return { ...origin, conf, code: await bundleJob(origin.path, true) };
}

async function execute(
  job: Job,
  control: RunControl,
  isProfiled: boolean,
  partialMetrics?: TaskMetrics,
): Promise<TaskMetrics> {
  const { definition } = job;
  const conf = job.getConfiguration();
  const folder = checkJob(job);
  const options = runnerOptionsOf(conf);
  const budget = new JobBudget(conf);
  const { sortBytes, mergeWidth, recordLimit, resources } = budget;
  const isRemote = isOnYarn(options);
  const origin = isRemote && job.origin ? await portable(job.origin) : job.origin;

  const cache = new CacheFiles(resources.tempDir, options);
  const opener = new InputOpener({ ...resources, recordLimit }, control.signal, options);
  try {
    const local: string[] = [];
    for (const path of definition.cacheFiles) local.push(await cache.localPath(path));
    const cacheFiles = isRemote ? local.map(pathInContainer) : local;
    const settings = {
      reducers: job.getNumReduceTasks(),
      cacheFiles,
      sortBytes,
      mergeWidth,
      isProfiled,
      isTraced: !!partialMetrics,
    };
    const program = new JobProgram({ ...settings, definition, conf });
    const data: JobSpec | undefined = origin && { ...settings, origin, conf: [...conf] };
    const files = await layOutInputs(definition, recordLimit, (path, ownEncoding) => {
      const isWritten = [...written].some((earlier) => isInside(earlier, path));
      const encoding = ownEncoding ?? (isWritten ? "utf8" : conf.get(Setting.encoding, "utf8"));
      return opener.open(path, { encoding, native: ["utf8", "latin1"] });
    });
    assertOutside(
      folder,
      files.flatMap(({ ref }) => ("path" in ref || isHdfs(ref.name) ? ref.name : [])),
    );
    const work = {
      name: job.getJobName(),
      program,
      spec: data && { program: "job" as const, data },
      files,
      splitBytes: budget.splitBytes(files.reduce((bytes, { ref }) => bytes + ref.size, 0)),
      recordLimit,
      kernelBytes: program.kernelBytes,
      stages: program.stages,
      output: { folder, overwrite: conf.getBoolean(Setting.overwrite, false) },
      resources,
      isProfiled,
      partialMetrics,
      sideFiles: Object.fromEntries(cacheFiles.map((path, index) => [path, local[index]])),
    };
    const metrics = await runWork(work, options, control);
    written.add(isHdfs(folder) ? folder : realPath(folder));
    return metrics;
  } finally {
    opener.close();
    cache.close();
  }
}

function printTrace(job: Job, metrics: TaskMetrics): void {
  const trace = describeTrace(metrics, job.getNumReduceTasks(), !!job.definition.combiner);
  if (trace) print(trace);
}

async function runJob(
  job: Job,
  { verbose = false, trace, report, ...control }: CompletionOptions,
): Promise<TaskMetrics> {
  if (!job.origin && !isOnYarn(runnerOptionsOf(job.getConfiguration())))
    printNote("this job was built inline, so it runs on one thread; load it with loadJob() to use every core");
  // A trace is most wanted when the job fails.
  const partialMetrics = trace ? new TaskMetrics() : undefined;
  let metrics: TaskMetrics | undefined;
  try {
    metrics = await withProgressLine(verbose, control, (shown) =>
      execute(job, shown, report !== undefined, partialMetrics),
    );
  } finally {
    if (partialMetrics) printTrace(job, metrics ?? partialMetrics);
  }
  if (verbose) printCounters(job.getJobName(), metrics.counters);
  printWarnings(metrics.warnings);
  return metrics;
}

/** What `job.waitForCompletion` does, for jobs that run in turn. */
export async function runJobs(jobs: Job[], options: CompletionOptions): Promise<TaskMetrics[]> {
  const run = (job: Job): Promise<TaskMetrics> => runJob(job, options);
  const allMetrics: TaskMetrics[] = [];
  if (options.report !== undefined) return runReported(jobs, options.report, run);
  for (const job of jobs) allMetrics.push(await run(job));
  return allMetrics;
}

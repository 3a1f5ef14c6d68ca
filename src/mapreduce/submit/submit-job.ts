import { collectGarbage } from "../../engine/garbage.ts";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { openerFor, type RunControl, type Runner, type Work } from "../../engine/runner.ts";
import { UsageError } from "../../errors/errors.ts";
import { endOf } from "../../format/file-format.ts";
import { type OpenOptions, USUAL_HEAD_BYTES } from "../../format/seekable-file.ts";
import { assertDistinct, describeFolder } from "../../fs/distinct-outputs.ts";
import type { Path } from "../../fs/file-system.ts";
import { resolvePath } from "../../fs/file-systems.ts";
import { findEarlierOutput, type ReplaceOptions } from "../../fs/job-folder.ts";
import { OutputFolder } from "../../fs/output-committer.ts";
import { Setting } from "../api/configuration.ts";
import type { Job, JobOrigin } from "../api/job.ts";
import type { JobSpec } from "../loading/load-program.ts";
import { JobProgram } from "../tasks/job-program.ts";
import { warnOfNoOutput } from "../tasks/no-output.ts";
import { provideCacheFiles } from "./cache-files.ts";
import { checkSettings } from "./check-settings.ts";
import { JobBudget } from "./job-budget.ts";
import { findRepeatedFiles, inspectInputs } from "./job-inputs.ts";
import { runnerOptionsOf } from "./runner-options.ts";

/** Folders that jobs of this process wrote. A later job reads them as UTF-8, whatever its other inputs are in. */
const written: Path[] = [];

/** A job's inputs and its cache files, as it names them. */
export function namesReadBy({ definition }: Job): string[] {
  return [...definition.inputs.map(({ path }) => path), ...definition.cacheFiles];
}

export function placesReadBy(job: Job): Promise<Path[]> {
  const names = namesReadBy(job).filter((name) => name !== "-");
  return Promise.all(names.map((name) => resolvePath(name, runnerOptionsOf(job.getConfiguration()))));
}

export function outputFolderOf(job: Job): Promise<Path> {
  const { outputPath } = job.definition;
  if (!outputPath) throw new UsageError("the job has no output; call FileOutputFormat.setOutputPath()");
  return resolvePath(outputPath, runnerOptionsOf(job.getConfiguration()));
}

function replaceOptionsOf(job: Job): ReplaceOptions {
  const overwrite = job.getConfiguration().getBoolean(Setting.overwrite, false);
  return { overwrite, namedOutputs: [...job.definition.namedOutputs.keys()] };
}

/** Refuses a job that could not run, before anything is read. Returns its output folder. */
export async function checkJob(job: Job): Promise<Path> {
  const { inputs } = job.definition;
  checkSettings(job.getConfiguration());
  if (inputs.length === 0) throw new UsageError("the job has no input; call FileInputFormat.addInputPath()");
  const folder = await outputFolderOf(job);
  assertOutside(folder, await placesReadBy(job));
  await findEarlierOutput(folder, replaceOptionsOf(job));
  return folder;
}

function assertOutside(folder: Path, inputs: Path[]): void {
  const inside = inputs.find((input) => folder.contains(input));
  if (inside)
    throw new UsageError(`the output folder ${folder} would replace the input ${inside}; choose another folder`);
}

/** Bundles the job again for another machine, which lacks this one's packages and folders. */
async function portable(origin: JobOrigin): Promise<JobOrigin> {
  const { bundleJob } = await import("../loading/bundle.ts");
  const conf = origin.conf.filter(([name]) => name !== Setting.tempDir);
  return { ...origin, conf, sources: [], code: (await bundleJob(origin.path, true)).code };
}

export interface SubmitOptions extends RunControl {
  isProfiled: boolean;
  /** If given, tasks are traced, and this gets their metrics if the job fails. */
  partialMetrics?: TaskMetrics;
}

/** Runs a job to its end, and commits its output. */
export async function submitJob(job: Job, runner: Runner, submit: SubmitOptions): Promise<TaskMetrics> {
  const { definition } = job;
  const { signal, isProfiled, partialMetrics } = submit;
  const conf = job.getConfiguration();
  const target = await checkJob(job);
  const budget = new JobBudget(conf, runner.isRemote);
  const options = { ...runnerOptionsOf(conf), ...budget, signal, tasksAreRemote: runner.isRemote };
  const origin = runner.isRemote && job.origin ? await portable(job.origin) : job.origin;

  using cleanup = new DisposableStack();
  const { paths: cacheFiles, sideFiles, places } = await provideCacheFiles(definition.cacheFiles, options, cleanup);
  const reducers = job.getNumReduceTasks();
  const settingsUnder = ({ sortBytes, mergeWidth }: JobBudget): Omit<JobSpec, "origin" | "conf"> => ({
    reducers,
    cacheFiles,
    sortBytes,
    mergeWidth,
    isProfiled,
    isTraced: !!partialMetrics,
  });
  // A job whose classes cannot be shuffled is refused here, before any input is read.
  new JobProgram({ ...settingsUnder(budget), definition, conf });

  await using unpacked = new AsyncDisposableStack();
  using opener = openerFor(runner, { ...submit, ...options }, unpacked);
  const open = async (path: string, own: Partial<OpenOptions>) => {
    const place = await resolvePath(path, options);
    const isWritten = written.some((earlier) => earlier.contains(place));
    const encoding = own.encoding ?? (isWritten ? "utf8" : conf.get(Setting.encoding, "utf8"));
    return opener.open(path, { ...own, encoding, native: ["utf8", "latin1"], headBytes: USUAL_HEAD_BYTES });
  };
  const files = await inspectInputs(definition, budget.recordLimit, open, await findRepeatedFiles(definition, options));
  assertOutside(target, [...places, ...opener.found.flatMap(({ place }) => place ?? [])]);
  if (namesReadBy(job).includes("-")) assertDistinct([await describeFolder(target)], opener.found);
  const splitBytes = budget.splitBytes(files.reduce((bytes, file) => bytes + endOf(file), 0));
  const fitted = await budget.withInputs(files, splitBytes);
  const { recordLimit, garbageBytes, resources } = fitted;
  const program = new JobProgram({ ...settingsUnder(fitted), definition, conf });
  const data: JobSpec | undefined = origin && { ...settingsUnder(fitted), origin, conf: [...conf] };
  collectGarbage();

  await using folder = await OutputFolder.open(target, { ...options, ...replaceOptionsOf(job) });
  const work: Work = {
    name: job.getJobName(),
    program,
    spec: data && { program: "job", data },
    schedule: { ...program.scheduleFor(files, splitBytes, recordLimit), garbageBytes },
    batches: opener.copies.inBatches(files),
    output: { folder },
    resources,
    sideFiles,
    partialMetrics,
  };
  const metrics = await runner.run(work, submit);
  await opener.assertUnchanged();
  await folder.commit();
  written.push(target.real);
  warnOfNoOutput(metrics, reducers);
  return metrics;
}

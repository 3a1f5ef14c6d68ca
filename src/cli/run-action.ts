// What `mrjoin run` does once its options are read.
import { setSourceMapsSupport } from "node:module";
import { systemError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import { standardError, standardOutput } from "../fs/distinct-outputs.ts";
import { loadJobs } from "../library/load-jobs.ts";
import { runJobs } from "../library/run-jobs.ts";
import { Configuration, Setting } from "../mapreduce/api/configuration.ts";
import type { Job } from "../mapreduce/api/job.ts";
import { checkJob } from "../mapreduce/submit/submit-job.ts";
import { printNote } from "../report/print.ts";
import { withoutCleanup } from "./exit.ts";
import { ignoreHeapSizeFlags, saveMemory } from "./save-memory.ts";

type RunOptions = Partial<Record<keyof typeof Setting, string>> & {
  D?: Record<string, string>;
  quiet?: boolean;
  trace?: boolean;
  report?: string;
};

/** Each option is short for the setting of its name. */
function configurationOf(options: RunOptions): Configuration {
  const conf = new Configuration(options.D);
  for (const [option, setting] of Object.entries(Setting)) {
    const value = options[option as keyof typeof Setting];
    if (value !== undefined) conf.set(setting, value);
  }
  return conf;
}

/** Also aborts if stdout or stderr fails, as after `| head`. Without a listener, that error would skip all cleanup. */
function abortOnOutputError(signal: AbortSignal): AbortSignal {
  const controller = new AbortController();
  signal.addEventListener("abort", () => controller.abort(signal.reason));
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => controller.abort(systemError("write what the job prints", error)));
  }
  return controller.signal;
}

/** Loading starts threads, so V8's flags are set first. A job may also set a limit of its own. */
async function loadWithinMemory(module: string, args: string[], conf: Configuration): ReturnType<typeof loadJobs> {
  const given = conf.get(Setting.memory);
  ignoreHeapSizeFlags();
  saveMemory("job", given);
  const jobs = await loadJobs(module, args, conf);
  if (given === undefined) for (const job of jobs) saveMemory("job", job.getConfiguration().get(Setting.memory));
  return jobs;
}

export async function run(module: string, args: string[], options: RunOptions, interrupt: AbortSignal): Promise<void> {
  setSourceMapsSupport(true, { nodeModules: true });
  const signal = abortOnOutputError(interrupt);
  const conf = configurationOf(options);
  const jobs = await withoutCleanup(() => loadWithinMemory(module, args, conf));
  for (const job of jobs as Job[]) {
    const asked = conf.get(Setting.reducers);
    if (asked !== undefined && Number(asked) !== job.getNumReduceTasks()) {
      printNote(`the job ${quote(job.getJobName())} sets its own number of reducers, ${job.getNumReduceTasks()}`);
    }
    await checkJob(job);
  }
  const completion = { verbose: !options.quiet, trace: options.trace, report: options.report, signal };
  await runJobs(jobs as Job[], completion, [standardOutput(), standardError()]);
}

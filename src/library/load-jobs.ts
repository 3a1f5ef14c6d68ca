import { wrongArgument } from "../errors/arguments.ts";
import { Configuration } from "../mapreduce/api/configuration.ts";
import type { AnyJob } from "../mapreduce/api/job.ts";
import { checkSettings } from "../mapreduce/submit/check-settings.ts";
import { JobBudget } from "../mapreduce/submit/job-budget.ts";
import { runnerOptionsOf } from "../mapreduce/submit/runner-options.ts";
import { chooseRunner } from "./runners.ts";

/** Loads a TypeScript or JavaScript job module that returns a chain of jobs. Run them in the order given. */
export async function loadJobs(
  module: string | URL,
  args: string[] = [],
  conf: Configuration = new Configuration(),
): Promise<AnyJob[]> {
  if (!Array.isArray(args)) throw wrongArgument("a job module", "its arguments as an array", args);
  if (!(conf instanceof Configuration))
    throw wrongArgument("a job module", "a Configuration after its arguments", conf);
  checkSettings(conf);
  const runner = await chooseRunner(runnerOptionsOf(conf));
  runner.warmUp?.("job", new JobBudget(conf, runner.isRemote).resources);
  const { loadJobModule } = await import("../mapreduce/loading/load-job.ts");
  const jobs = await loadJobModule(module, args, conf);
  // A job built on a configuration of its own still obeys the caller's.
  for (const own of jobs.map((job) => job.getConfiguration())) {
    for (const [name, value] of conf) own.set(name, own.get(name, value));
  }
  return jobs;
}

import { Configuration } from "../mapreduce/api/configuration.ts";
import type { AnyJob } from "../mapreduce/api/job.ts";
import { JobBudget } from "../mapreduce/submit/job-budget.ts";
import { runnerOptionsOf } from "../mapreduce/submit/runner-options.ts";
import { chooseRunner } from "./runners.ts";

/** Loads a TypeScript or JavaScript job module that returns a chain of jobs. Run them in the order given. */
export async function loadJobs(
  module: string | URL,
  args: string[] = [],
  conf: Configuration = new Configuration(),
): Promise<AnyJob[]> {
  const runner = await chooseRunner(runnerOptionsOf(conf));
  runner.warmUp?.("job", new JobBudget(conf, runner.isRemote).resources);
  const { loadJobModule } = await import("../mapreduce/loading/load-job.ts");
  return loadJobModule(module, args, conf);
}

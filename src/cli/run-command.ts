import type { Command } from "commander";
import { systemError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import { checkJob, runJobs } from "../library/run-jobs.ts";
import { Configuration, Setting } from "../mapreduce/api/configuration.ts";
import type { Job } from "../mapreduce/api/job.ts";
import { loadJobs } from "../mapreduce/loading/load-job.ts";
import { printNote } from "../report/print.ts";
import { addRunnerOptions } from "./cluster-options.ts";
import { withoutCleanup } from "./exit.ts";
import { addLimitOptions, definitions, repeated } from "./limit-options.ts";

type RunOptions = Partial<Record<keyof typeof Setting, string>> & {
  D?: string[];
  quiet?: boolean;
  trace?: boolean;
  report?: string;
};

const EXAMPLES = `Examples:
  mrjoin run word-count.ts books/ counts
  mrjoin run scalable-join.ts cities.txt regions.csv out --encoding latin1 --reducers 4 -D cities.strict=true
`;

/** Each option is short for the setting of its name. */
function configurationOf(options: RunOptions): Configuration {
  const conf = new Configuration(definitions(options.D));
  for (const [option, setting] of Object.entries(Setting)) {
    const value = options[option as keyof typeof Setting];
    if (value !== undefined) conf.set(setting, value);
  }
  return conf;
}

/** Aborts when what tasks print has nowhere to go, as after `| head`. Unheard, that error would skip all cleanup. */
function whileHeard(signal: AbortSignal): AbortSignal {
  const controller = new AbortController();
  signal.addEventListener("abort", () => controller.abort(signal.reason));
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => controller.abort(systemError("write what the job prints", error)));
  }
  return controller.signal;
}

async function run(module: string, args: string[], options: RunOptions, signal: AbortSignal): Promise<void> {
  const conf = configurationOf(options);
  const jobs = await withoutCleanup(() => loadJobs(module, args, conf));
  for (const job of jobs as Job[]) {
    // A job built on a configuration of its own still obeys the command line.
    const own = job.getConfiguration();
    for (const [name, value] of conf) own.set(name, own.get(name, value));
    const asked = conf.get(Setting.reducers);
    if (asked !== undefined && Number(asked) !== job.getNumReduceTasks()) {
      printNote(`the job ${quote(job.getJobName())} sets its own number of reducers, ${job.getNumReduceTasks()}`);
    }
    checkJob(job);
  }
  await runJobs(jobs as Job[], { verbose: !options.quiet, trace: options.trace, report: options.report, signal });
}

export function addRunCommand(program: Command, signal: AbortSignal): void {
  const command = program
    .command("run")
    .description("run a MapReduce job from a TypeScript or JavaScript module")
    .argument("<job>", "a module whose default export builds the job from (args, conf)")
    .argument("[args...]", "the job's arguments, usually its inputs and its output folder")
    .addHelpText("before", EXAMPLES)
    .option("-D <name=value>", "set a configuration property (repeatable)", repeated)
    .option("--reducers <count>", "number of reduce tasks, unless the job sets it (default: 1)")
    .option("--encoding <name>", "encoding of the inputs (default: utf-8)")
    .option("--overwrite", "replace an earlier job's output, once this one has succeeded")
    .option("--trace", "print the first records as they are mapped, partitioned, sorted and grouped")
    .option("--report <file.html>", "write a page that shows how the job went")
    .option("-q, --quiet", "show no progress and no counters");
  addRunnerOptions(addLimitOptions(command)).action((module, args, options) =>
    run(module, args, options, whileHeard(signal)),
  );
}

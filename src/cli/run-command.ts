import type { Command } from "commander";
import { flag, LIMIT_OPTIONS, RUNNER_OPTIONS, valued } from "../engine/options.ts";
import { addDefineOption, addOptions } from "./options.ts";

const EXAMPLES = `Examples:
  mrjoin run word-count.ts books/ counts
  mrjoin run scalable-join.ts cities.txt regions.csv out --encoding latin1 --reducers 4 -D cities.strict=true
`;

const RUN_OPTIONS = {
  reducers: valued("count", "the number of reduce tasks, unless the job sets it (default: 1)"),
  encoding: valued("name", "the encoding of the inputs (default: utf-8)"),
  overwrite: flag("replace an earlier job's output, once this one has succeeded"),
  trace: flag("print the first records as they are mapped, partitioned, sorted and grouped"),
  report: valued("file.html", "write an HTML report of the job"),
  quiet: flag("show no progress and no counters", "q"),
};

export function addRunCommand(program: Command, signal: AbortSignal): void {
  const command = program
    .command("run")
    .description("run a MapReduce job from a TypeScript or JavaScript module")
    .argument("<job>", "a module whose default export builds the job from (args, conf)")
    .argument("[args...]", "the job's arguments, usually its inputs and its output folder")
    .addHelpText("before", EXAMPLES);
  addDefineOption(command, "set a configuration property");
  addOptions(command, { Options: RUN_OPTIONS, Resources: LIMIT_OPTIONS, Cluster: RUNNER_OPTIONS });
  command.action(async (module, args, options) => (await import("./run-action.ts")).run(module, args, options, signal));
}

import type { Command } from "commander";
import { flag, type ValuesOf } from "../engine/options.ts";
import type { RunControl } from "../engine/runner.ts";
import { printable } from "../errors/wording.ts";
import { JOIN_OPTION_GROUPS, type JoinOptions, ONE_SIDED_OPTIONS, type Pair } from "../join/options.ts";
import { type JoinCall, prepareJoin } from "../join/prepare-join.ts";
import { runJoin } from "../join/run-join.ts";
import { planWhole } from "../join/streaming.ts";
import { joinCall } from "../library/join-call.ts";
import { describeAccount, describePlan } from "../report/join-summary.ts";
import { print } from "../report/print.ts";
import { withProgressLine } from "../report/progress-line.ts";
import { addDefineOption, addOptions } from "./options.ts";
import { saveMemory } from "./save-memory.ts";

const EXAMPLES = `Examples:
  mrjoin join orders.csv customers.csv --on customer_id -o joined.csv
  mrjoin join orders.csv customers.csv --left-on customer --right-on id --left
  mrjoin join 'logs/*.csv.gz' users.csv --on email -i --anti
  mrjoin join cities.txt regions.csv --left-on Country,Region --right-on 1,2 \\
      --right-no-header --left-encoding latin1 -i --unmatched-left lost.csv
`;

const COMMAND_OPTIONS = {
  quiet: flag("print no summary and no progress", "q"),
  explain: flag("print the plan instead of running it"),
};

async function explainJoin(call: JoinCall): Promise<void> {
  await using join = await prepareJoin(call);
  process.stdout.write(`${printable(describePlan(await planWhole(join)))}\n`);
}

async function join(
  inputs: Pair<string>,
  { quiet, explain, ...given }: JoinOptions & ValuesOf<typeof COMMAND_OPTIONS>,
): Promise<void> {
  const options = { output: "-", ...given };
  const callWith = async (control: RunControl): Promise<JoinCall> => ({
    ...(await joinCall(inputs, { ...options, ...control })),
    command: ["mrjoin", ...process.argv.slice(2)],
    isQuiet: quiet,
  });
  saveMemory("join", options.memory);
  if (explain) return explainJoin(await callWith({}));
  // The progress line would mix with rows that are written to the same terminal.
  const showsProgress = !quiet && (options.output !== "-" || !process.stdout.isTTY);
  try {
    const account = await withProgressLine(showsProgress, options, async (control) => runJoin(await callWith(control)));
    if (!quiet) print(describeAccount(account));
  } catch (error) {
    // A reader that closes the pipe early, as `head` does, is a failure only if other outputs are left incomplete.
    const { unmatchedLeft, unmatchedRight, badRows, stats, report, failOnUnmatched } = options;
    const hasOthers = unmatchedLeft ?? unmatchedRight ?? badRows ?? stats ?? report ?? failOnUnmatched;
    if ((error as NodeJS.ErrnoException).code !== "EPIPE" || hasOthers) throw error;
  }
}

export function addJoinCommand(program: Command, signal: AbortSignal): void {
  const command = program
    .command("join")
    .description("join two inputs of any size, in CSV, JSON, Parquet or Excel, and account for every row")
    .argument(
      "<left>",
      "a file, a folder, a quoted glob, an hdfs:// path, or - for standard input; it may be compressed",
    )
    .argument("<right>", "the other input, in any of the same forms")
    .addHelpText("before", EXAMPLES);
  addDefineOption(command, "set a Hadoop property");
  addOptions(command, { Options: COMMAND_OPTIONS });
  addOptions(command, { ...JOIN_OPTION_GROUPS, "One side": ONE_SIDED_OPTIONS });
  command.action((left, right, { D, ...options }) => join([left, right], { ...options, hadoop: D, signal }));
}

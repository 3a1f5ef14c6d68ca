import type { Command } from "commander";
import { printable } from "../errors/wording.ts";
import type { JoinOptions } from "../join/options.ts";
import { COMMAND_BYTES } from "../join/plan/budget.ts";
import { makePlan } from "../join/plan/plan.ts";
import { withPreparedJoin } from "../launch/prepare-join.ts";
import { runJoin } from "../launch/run-join.ts";
import { print } from "../report/job-summary.ts";
import { describeAccount, describePlan } from "../report/join-summary.ts";
import { withProgressLine } from "../report/progress-line.ts";
import { addRunnerOptions } from "./cluster-options.ts";
import { Option } from "./commander.ts";
import { addLimitOptions, definitions, repeated } from "./limit-options.ts";
import { fitV8ToMemory } from "./tight-memory.ts";

const EXAMPLES = `Examples:
  mrjoin join orders.csv customers.csv --on customer_id -o joined.csv
  mrjoin join orders.csv customers.csv --left-on customer --right-on id --left
  mrjoin join 'logs/*.csv.gz' users.csv --on email -i --anti
  mrjoin join cities.txt regions.csv --left-on Country,Region --right-on 1,2 \\
      --right-no-header --left-encoding latin1 -i --unmatched-left lost.csv
`;

const KEYS = {
  "--on <columns>": "key columns of both sides: names, or positions from 1",
  "--left-on <columns>": "key columns of the left side",
  "--right-on <columns>": "key columns of the right side",
  "-i, --ignore-case": "match keys in any letter case",
  "--numeric": "match numbers by value: 007, 7 and 7.0",
  "--exact": "let outer spaces and the Unicode form of accents count",
  "--match-empty": "let an empty key part match another",
};
const KINDS = {
  "--inner": "rows with a partner (the default)",
  "--left": "also left rows without one",
  "--right": "also right rows without one",
  "--full": "also rows of either side without one",
  "--semi": "left rows with a partner, once each",
  "--anti": "left rows without a partner",
  "--cross": "every left row with every right row",
  "--validate <1:1|m:1|1:m>": "fail if a key repeats on a side marked 1",
  "--unmatched-left <file>": "write left rows without a partner there",
  "--unmatched-right <file>": "write right rows without a partner there",
  "--fail-on-unmatched": "exit 1 if a left row has no partner",
  "--max-rows <count>": "fail, before writing, if the output would have more rows",
  "--dry-run": "give the account and the output's size, and write no rows",
};
const OUTPUT = {
  "-o, --output <file>": "a file, or FOLDER/ for part files (default: standard output)",
  "--overwrite": "replace an earlier output folder",
  "--select <columns>": "pick and order the output's columns",
  "--indicator <name>": "add a column that says both, left or right",
  "--suffix <text>": "added to a right name that is taken (default: _right)",
  "--order <left|key>": "keep the left rows' order, or sort by key",
  "--output-delimiter <char>": "(default: the left side's)",
  "--crlf": "end lines with CR LF",
  "--bom": "start with a byte order mark, for Excel",
  "--stats <file>": "write the account of rows as JSON",
  "--report <file.html>": "write a page that shows what the join did",
  "-q, --quiet": "print no account and no progress",
};
/** Each also has a form for the left side and one for the right. */
const READING_PER_SIDE = {
  "-d, --delimiter <char>": "(default: comma, semicolon, tab or bar, found per file)",
  "--encoding <name>": "such as windows-1252 or utf-16 (default: utf-8)",
  "--header": "the first row names the columns",
  "--no-header": "the first row is data",
  "--skip <lines>": "pass over lines at the top",
};
const READING = {
  "--no-quotes": "read quotes as plain text",
  "--pad-rows": "fill short rows with empty fields",
  "--bad-rows <file>": "set rows of the wrong width aside there, and go on",
};
const PLANNING = {
  "--strategy <broadcast|hash|sort>": "(default: by the inputs' sizes and the memory)",
  "--explain": "print the plan instead of running it",
};

/** `--no-x` is an option of its own, `noX`, as in the library. */
class PlainOption extends Option {
  constructor(flags: string, description?: string) {
    super(flags, description);
    this.negate = false;
  }
}

type CommandOptions = JoinOptions & { quiet?: boolean; explain?: boolean };

async function join(left: string, right: string, { quiet, explain, ...options }: CommandOptions): Promise<void> {
  const call = {
    inputs: [left, right] as [string, string],
    options: { output: "-", ...options },
    baseBytes: COMMAND_BYTES,
    command: ["mrjoin", ...process.argv.slice(2)],
    isQuiet: quiet,
  };
  if (explain) {
    const plan = await withPreparedJoin(call, async ({ request, sides, budget }) => makePlan(request, sides, budget));
    process.stdout.write(`${printable(describePlan(plan))}\n`);
    return;
  }
  await fitV8ToMemory(options);
  // A line of progress would be drawn into rows that go to the same terminal.
  const showsProgress = !quiet && (call.options.output !== "-" || !process.stdout.isTTY);
  try {
    const account = await withProgressLine(showsProgress, options, (control) =>
      runJoin({ ...call, options: { ...call.options, ...control } }),
    );
    if (!quiet) print(describeAccount(account));
  } catch (error) {
    // Whoever read the rows has seen enough. Any other output would be left incomplete, which is no success.
    const hasOthers =
      options.unmatchedLeft ??
      options.unmatchedRight ??
      options.badRows ??
      options.stats ??
      options.report ??
      options.failOnUnmatched;
    if ((error as NodeJS.ErrnoException).code !== "EPIPE" || hasOthers) throw error;
  }
}

export function addJoinCommand(program: Command, signal: AbortSignal): void {
  const command = program
    .command("join")
    .description("join two CSV inputs of any size, and account for every row")
    .argument(
      "<left>",
      "a file, a folder, a quoted glob, an hdfs:// path, or - for standard input; .gz is read through",
    )
    .argument("<right>", "the same")
    .addHelpText("before", EXAMPLES);
  const addGroup = (heading: string, options: Record<string, string>): Command => {
    command.optionsGroup(heading);
    for (const [flags, description] of Object.entries(options)) command.addOption(new PlainOption(flags, description));
    return command;
  };
  addGroup("Keys:", KEYS).option("--null <text>", "a key part that counts as empty (repeatable)", repeated);
  addGroup("Kinds and checks:", KINDS);
  addGroup("Output:", OUTPUT);
  addGroup("Reading (the first five also as --left-... and --right-...):", { ...READING_PER_SIDE, ...READING });
  for (const flags of Object.keys(READING_PER_SIDE)) {
    for (const side of ["left", "right"])
      command.addOption(new PlainOption(flags.replace(/.*--/, `--${side}-`)).hideHelp());
  }
  addLimitOptions(command);
  addGroup("Resources:", PLANNING);
  addRunnerOptions(command)
    .option("-D <name=value>", "set a Hadoop property (repeatable)", repeated)
    .action((left, right, { D, ...options }) => join(left, right, { ...options, hadoop: definitions(D), signal }));
}

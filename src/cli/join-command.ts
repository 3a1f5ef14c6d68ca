import type { Command, Option } from "commander";
import { addRunnerOptions } from "./cluster-options.ts";
import { join } from "./join-action.ts";
import { KEYS, KINDS, OUTPUT, PLANNING, READING, READING_PER_SIDE, SIDED_FLAGS } from "./join-flags.ts";
import { addLimitOptions, definitions, repeated } from "./limit-options.ts";

const EXAMPLES = `Examples:
  mrjoin join orders.csv customers.csv --on customer_id -o joined.csv
  mrjoin join orders.csv customers.csv --left-on customer --right-on id --left
  mrjoin join 'logs/*.csv.gz' users.csv --on email -i --anti
  mrjoin join cities.txt regions.csv --left-on Country,Region --right-on 1,2 \\
      --right-no-header --left-encoding latin1 -i --unmatched-left lost.csv
`;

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
  // `--no-x` is an option of its own, `noX`, as in the library.
  const plain = (flags: string, description?: string): Option =>
    Object.assign(command.createOption(flags, description), { negate: false });
  const addGroup = (heading: string, options: Record<string, string>): Command => {
    command.optionsGroup(heading);
    for (const [flags, description] of Object.entries(options)) command.addOption(plain(flags, description));
    return command;
  };
  addGroup("Keys:", KEYS).option("--null <text>", "a key part that counts as empty (repeatable)", repeated);
  addGroup("Kinds and checks:", KINDS);
  addGroup("Output:", OUTPUT);
  addGroup("Reading (the first five also as --left-... and --right-...):", { ...READING_PER_SIDE, ...READING });
  for (const flags of SIDED_FLAGS) command.addOption(plain(flags).hideHelp());
  addLimitOptions(command);
  addGroup("Resources:", PLANNING);
  addRunnerOptions(command)
    .option("-D <name=value>", "set a Hadoop property (repeatable)", repeated)
    .action((left, right, { D, ...options }) => join(left, right, { ...options, hadoop: definitions(D), signal }));
}

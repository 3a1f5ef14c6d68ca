// The entry of the command.
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { printable } from "../errors/wording.ts";
import { addClusterCommand } from "./cluster-command.ts";
import { exitAfter, USAGE_EXIT } from "./exit.ts";
import { addFsCommand } from "./fs-command.ts";
import { addJoinCommand } from "./join-command.ts";
import { addRunCommand } from "./run-command.ts";

async function runCommand(signal: AbortSignal): Promise<void> {
  const program = new Command("mrjoin")
    .description("MapReduce jobs, and joins of files of any size.")
    .version(manifest.version)
    .configureOutput({ outputError: (text, write) => write(printable(text.replace(/^error:/, "mrjoin:"))) })
    .exitOverride();
  for (const add of [addJoinCommand, addRunCommand, addFsCommand, addClusterCommand]) add(program, signal);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode && USAGE_EXIT;
  }
}

void exitAfter(runCommand);

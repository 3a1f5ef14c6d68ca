#!/usr/bin/env node
import "./head-start.ts";
import manifest from "../../package.json" with { type: "json" };
import { printable } from "../errors/wording.ts";
import { addClusterCommand } from "./cluster-command.ts";
import { Command, CommanderError } from "./commander.ts";
import { exitAfter, USAGE_EXIT } from "./exit.ts";
import { addFsCommand } from "./fs-command.ts";
import { addJoinCommand } from "./join-command.ts";
import { addRunCommand } from "./run-command.ts";

const program = new Command("mrjoin")
  .description("MapReduce jobs, and joins of CSV files of any size.")
  .version(manifest.version)
  .configureOutput({ outputError: (text, write) => write(printable(text.replace(/^error:/, "mrjoin:"))) })
  .exitOverride();

await exitAfter(async (signal) => {
  addJoinCommand(program, signal);
  addRunCommand(program, signal);
  addFsCommand(program, signal);
  addClusterCommand(program, signal);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode && USAGE_EXIT;
  }
});

import { type Command, Option as CommanderOption } from "commander";
import { flagOf, type Option, type OptionTable } from "../engine/options.ts";
import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";

function commanderOption(name: string, { short, value, help, isRepeatable }: Option): CommanderOption {
  const flags = `${short ? `-${short}, ` : ""}${flagOf(name)}${value ? ` <${value}>` : ""}`;
  const option = new CommanderOption(flags, isRepeatable ? `${help} (repeatable)` : help);
  // `--no-x` is an option of its own, `noX`, as in the library.
  option.negate = false;
  if (isRepeatable) option.argParser(repeated);
  return option.hideHelp(help === "");
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Adds tables of options, each under its heading. */
export function addOptions(command: Command, groups: Record<string, OptionTable>): Command {
  for (const [heading, table] of Object.entries(groups)) {
    for (const [name, option] of Object.entries(table))
      command.addOption(commanderOption(name, option).helpGroup(`${heading}:`));
  }
  return command;
}

/** Adds `-D name=value`, whose values arrive as an object. */
export function addDefineOption(command: Command, help: string): Command {
  return command.option("-D <name=value>", `${help} (repeatable)`, (definition: string, earlier?: object) => {
    const equals = definition.indexOf("=");
    if (equals < 1) throw new UsageError(`-D takes name=value, not ${quote(definition)}`);
    return { ...earlier, [definition.slice(0, equals)]: definition.slice(equals + 1) };
  });
}

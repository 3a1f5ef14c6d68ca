import type { Command } from "commander";
import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";

/** The options of `LimitOptions`, which both commands take. */
export const LIMITS = {
  "--memory <size>": "bound on resident memory, such as 256M (default: a quarter of the machine's)",
  "--threads <count>": "most threads at once (default: one for each core)",
  "--temp-dir <folder>": "where spill files go",
  "--max-record <size>": "longest record (default: 64M)",
};

export function addLimitOptions(command: Command): Command {
  command.optionsGroup("Resources:");
  for (const [flags, description] of Object.entries(LIMITS)) command.option(flags, description);
  return command;
}

/** Collects the values of an option that may be repeated. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The values of `-D name=value`. */
export function definitions(options: string[] = []): Record<string, string> {
  const pairs = options.map((definition) => {
    const equals = definition.indexOf("=");
    if (equals < 1) throw new UsageError(`-D takes name=value, not ${quote(definition)}`);
    return [definition.slice(0, equals), definition.slice(equals + 1)];
  });
  return Object.fromEntries(pairs);
}

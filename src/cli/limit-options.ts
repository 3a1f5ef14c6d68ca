import type { Command } from "commander";
import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";

/** The options of `LimitOptions`, which both commands take. */
export function addLimitOptions(command: Command): Command {
  return command
    .optionsGroup("Resources:")
    .option("--memory <size>", "bound on resident memory, such as 256M (default: a quarter of the machine's)")
    .option("--threads <count>", "most threads at once (default: one for each core)")
    .option("--temp-dir <folder>", "where spill files go")
    .option("--max-record <size>", "longest record (default: 64M)");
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

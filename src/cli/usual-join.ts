// Loading commander and describing every command to it takes a fifth of a small join's time. So a join on this
// machine is read by Node's parser, from the same tables. Help and every mistake are left to commander.
import { type ParseArgsConfig, parseArgs } from "node:util";
import { join } from "./join-action.ts";
import { KEYS, KINDS, OUTPUT, PLANNING, READING, READING_PER_SIDE, SIDED_FLAGS } from "./join-flags.ts";
import { LIMITS } from "./limit-options.ts";

function parse(args: string[]): { values: object; positionals: string[] } | undefined {
  const options: ParseArgsConfig["options"] = {};
  for (const flags of [
    ...Object.keys({ ...KEYS, ...KINDS, ...OUTPUT, ...READING_PER_SIDE, ...READING, ...PLANNING, ...LIMITS }),
    ...SIDED_FLAGS,
  ]) {
    const [, short, name, value] = /^(?:-(.), )?--(\S+)( <)?/.exec(flags) as RegExpExecArray;
    options[name] = { type: value ? "string" : "boolean", ...(short && { short }) };
  }
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch {
    return undefined;
  }
}

/** Runs the command line if it is a usual join, and says whether it was. */
export async function runUsualJoin([command, ...args]: string[], signal: AbortSignal): Promise<boolean> {
  const parsed = command === "join" ? parse(args) : undefined;
  if (parsed?.positionals.length !== 2) return false;
  const { values, positionals } = parsed;
  const camelCase = (name: string): string => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  const options = Object.fromEntries(Object.entries(values).map(([name, value]) => [camelCase(name), value]));
  await join(positionals[0], positionals[1], { ...options, signal });
  return true;
}

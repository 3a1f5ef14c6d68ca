// Loading commander and describing every command to it takes a fifth of a small join's time. So a join with none
// but its own options is read by Node's parser, from the same tables. Help and every mistake are left to commander.
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { type ParseArgsConfig, parseArgs } from "node:util";
import { INPUT_PER_THREAD } from "../join/plan/budget.ts";
import { JOIN_PROGRAM } from "../launch/join/execute-join.ts";
import { WorkerLane } from "../runner/local/worker-lane.ts";
import { join } from "./join-action.ts";
import { KEYS, KINDS, OUTPUT, PLANNING, READING, READING_PER_SIDE, SIDED_FLAGS } from "./join-flags.ts";

function parse(args: string[]): { values: object; positionals: string[] } | undefined {
  const options: ParseArgsConfig["options"] = {};
  for (const flags of [
    ...Object.keys({ ...KEYS, ...KINDS, ...OUTPUT, ...READING_PER_SIDE, ...READING, ...PLANNING }),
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

function isLargeFile(path: string): boolean {
  try {
    return statSync(path).size >= 2 * INPUT_PER_THREAD;
  } catch {
    return false;
  }
}

/** Runs the command line if it is a usual join, and says whether it was. */
export async function runUsualJoin([command, ...args]: string[], signal: AbortSignal): Promise<boolean> {
  const parsed = command === "join" ? parse(args) : undefined;
  if (parsed?.positionals.length !== 2) return false;
  const { values, positionals } = parsed;
  // A thread takes longer to boot than the join takes to plan.
  if (positionals.some(isLargeFile) && availableParallelism() > 1) WorkerLane.warmUp(JOIN_PROGRAM, { threads: 1 });
  const camelCase = (name: string): string => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  const options = Object.fromEntries(Object.entries(values).map(([name, value]) => [camelCase(name), value]));
  await join(positionals[0], positionals[1], { ...options, signal });
  return true;
}

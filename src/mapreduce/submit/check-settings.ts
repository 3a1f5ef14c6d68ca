import { closest, distance } from "fastest-levenshtein";
import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { Configuration } from "../api/configuration.ts";
import { oldNamesOf, Setting, UNSUPPORTED_SETTINGS, YARN_RUNNER_SETTINGS } from "../api/settings.ts";

const OBEYED: string[] = [...Object.values(Setting), ...YARN_RUNNER_SETTINGS];
/** Names that are easily taken for ours, and that Hadoop does not know either. */
const MISTAKEN_NAMES = new Map([
  ["mapreduce.textoutputformat.separator", Setting.outputSeparator],
  ["mapreduce.reduce.tasks", Setting.reducers],
]);

/** The setting that was probably meant, if `name` cannot be the job's own or one of Hadoop's. */
function intendedName(name: string): string | undefined {
  if (OBEYED.includes(name)) return undefined;
  if (/^\s*mrjoin\./i.test(name)) {
    // An option's name in place of its setting's, as in mrjoin.reducers.
    const option = name.slice(name.indexOf(".") + 1);
    return Object.hasOwn(Setting, option) ? Setting[option as keyof typeof Setting] : closest(name, OBEYED);
  }
  const isTypoOf = (known: string): boolean => distance(name.toLowerCase(), known) <= 1;
  return MISTAKEN_NAMES.get(name) ?? OBEYED.find((known) => [known, ...oldNamesOf(known)].some(isTypoOf));
}

/** Refuses a setting that would be ignored although the output depends on it. */
export function checkSettings(conf: Configuration): void {
  for (const [name, value] of conf) {
    const intended = intendedName(name);
    if (intended) throw new UsageError(`there is no setting ${quote(name)}; did you mean ${intended}?`);
    for (const [known, { remedy, harmless }] of UNSUPPORTED_SETTINGS) {
      const isMatch = known.endsWith(".") ? name.startsWith(known) : name === known;
      if (!isMatch || harmless?.test(value.trim())) continue;
      const names = [name, ...oldNamesOf(name).map((old) => `(formerly ${old})`)].join(" ");
      throw new UsageError(`the setting ${names} is not supported with the value ${quote(value)}; ${remedy}`);
    }
  }
}

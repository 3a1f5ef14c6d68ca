import { type Counters, FRAMEWORK, TaskCounter } from "../engine/metrics/counters.ts";
import type { Warning } from "../engine/metrics/task-metrics.ts";
import { quote, withCommas } from "../errors/wording.ts";
import { print, printNote } from "./print.ts";

const FRAMEWORK_ORDER: string[] = Object.values(TaskCounter);

/** The engine's counters come first, in the order of a job's steps. Other groups and counters are sorted by name. */
export function orderedCounters(counters: Counters): [group: string, values: [name: string, value: number][]][] {
  const values = counters.toJSON();
  const groups = Object.keys(values).sort(
    (a, b) => Number(b === FRAMEWORK) - Number(a === FRAMEWORK) || (a < b ? -1 : 1),
  );
  return groups.map((group) => {
    const names =
      group === FRAMEWORK ? FRAMEWORK_ORDER.filter((name) => name in values[group]) : Object.keys(values[group]).sort();
    return [group, names.map((name) => [name, values[group][name]])];
  });
}

export function printCounters(jobName: string, counters: Counters): void {
  const lines = orderedCounters(counters).flatMap(([group, values]) => [
    `  ${group}`,
    ...values.map(([name, value]) => `    ${name.padEnd(30)} ${withCommas(value).padStart(13)}`),
  ]);
  print([`Job ${quote(jobName)} succeeded`, ...lines].join("\n"));
}

export function describeWarning({ message, count, samples }: Warning): string {
  const examples = samples.length > 0 ? `, such as ${samples.map(quote).join(", ")}` : "";
  return `${message}${count === 0 ? "" : `: ${withCommas(count)}`}${examples}`;
}

export function printWarnings(warnings: Warning[]): void {
  for (const warning of warnings) printNote(`warning: ${describeWarning(warning)}`);
}

import { printable, quote, withCommas } from "../errors/wording.ts";
import { type Counters, FRAMEWORK, TaskCounter } from "../job/counters.ts";
import type { Warning } from "../job/tally.ts";

const FRAMEWORK_ORDER: string[] = Object.values(TaskCounter);

/** Everything but data goes to standard error. */
export function print(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printNote(note: string): void {
  print(`mrjoin: ${note}`);
}

export function printCounters(jobName: string, counters: Counters): void {
  const values = counters.toJSON();
  const groups = Object.keys(values).sort(
    (a, b) => Number(b === FRAMEWORK) - Number(a === FRAMEWORK) || (a < b ? -1 : 1),
  );
  const lines = groups.flatMap((group) => {
    const names =
      group === FRAMEWORK ? FRAMEWORK_ORDER.filter((name) => name in values[group]) : Object.keys(values[group]).sort();
    return [
      `  ${group}`,
      ...names.map((name) => `    ${name.padEnd(30)} ${withCommas(values[group][name]).padStart(13)}`),
    ];
  });
  print([`Job ${quote(jobName)} succeeded`, ...lines].join("\n"));
}

export function printWarnings(warnings: Warning[]): void {
  for (const { message, count, samples } of warnings) {
    const examples = samples.length > 0 ? `, such as ${samples.map(quote).join(", ")}` : "";
    printNote(`warning: ${message}: ${withCommas(count)}${examples}`);
  }
}

import type { Measurement } from "./measure.ts";

export function printRow(cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

/** Starts a Markdown table whose first column holds names, and the others figures. */
export function printHeader(title: string, columns: string[]): void {
  console.log(`\n## ${title}\n`);
  printRow(columns);
  printRow(columns.map((_, column) => (column === 0 ? "---" : "--:")));
}

export function figures(result: Measurement | undefined): string {
  return result ? `${result.seconds.toFixed(result.seconds < 0.1 ? 3 : 2)} s, ${result.megabytes} MB` : "not run";
}

export function ratio(slow: Measurement, fast: Measurement): string {
  return `${(slow.seconds / fast.seconds).toFixed(1)}x`;
}

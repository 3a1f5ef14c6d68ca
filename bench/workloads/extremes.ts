// Inputs whose rows are very long or very wide.
import type { FileMaker } from "./made-up-file.ts";

const MIXED_ROWS = 1.5e6;
/** Of this many mixed rows, one has a long key and one a long value. */
const ROWS_PER_LONG_ROW = 50_000;

function table(rows: number, row: (key: number, number: number) => string, header = "k,v"): FileMaker {
  return (random, scaled) => {
    const count = scaled(rows);
    const keys = random.shuffled(count, 0);
    return { header, count, line: (number) => row(keys[number], number) };
  };
}

/** A value with one character beyond Latin-1 takes twice its size as a string. */
function mixed(longest: number): FileMaker {
  return table(MIXED_ROWS, (key, number) => {
    const long = (): string => "x".repeat(longest * (0.5 + number / MIXED_ROWS / 2));
    if (number % ROWS_PER_LONG_ROW === 0) return `${long()}${key},short`;
    return number % ROWS_PER_LONG_ROW === ROWS_PER_LONG_ROW / 2 ? `${key},€${long()}` : `${key},text ${number}`;
  });
}

const COLUMNS = Array.from({ length: 20_000 }, (_, column) => column);

export const EXTREME_FILES: Record<string, FileMaker> = {
  "3mb-keys.csv": table(60, (key, number) => `${"x".repeat(3e6)}${key},${number}`),
  "7mb-values.csv": table(16, (key) => `${key},${"x".repeat(7e6)}`),
  "mixed-1mb.csv": mixed(1e6),
  "mixed-3mb.csv": mixed(3e6),
  "20000-columns.csv": table(
    300,
    (key) => `${key},${COLUMNS.map((column) => (key * column) % 997)}`,
    `k,${COLUMNS.map((column) => `column${column}`)}`,
  ),
};

import { printable } from "../errors/wording.ts";

/** Everything but data goes to standard error. */
export function print(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printNote(note: string): void {
  print(`mrjoin: ${note}`);
}

// Each folder in cases/ is one trap. Its case.json gives `args` and the `exit` status, and may name a file for `stdin`,
// the expected `stdout`, texts that `stderrHas` or `stderrLacks`, `files` that are written, and inputs that stay
// `unchanged`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/files.ts";
import { command } from "./support.ts";

const CASES = join(ROOT, "test/join/cases");

/** The header, and then the other records in sorted order, each as it is written. */
function table(text) {
  const [header, ...records] = String(text).match(/(?:[^"\n]|"[^"]*"?)*\n?/g);
  return [header, ...records.sort()];
}

test.for(readdirSync(CASES).filter((name) => !name.startsWith(".")))("%s", async (name) => {
  const files = Object.fromEntries(
    readdirSync(join(CASES, name)).map((file) => [file, readFileSync(join(CASES, name, file))]),
  );
  const {
    args,
    exit,
    stdin,
    stdout,
    stderrHas = [],
    stderrLacks = [],
    files: written = {},
    unchanged = [],
  } = JSON.parse(files["case.json"]);
  const result = await command(files, args.slice(1), { input: files[stdin] });
  expect(result.code, result.stderr).toBe(exit);
  if (stdout) expect(table(result.stdout)).toEqual(table(files[stdout]));
  for (const text of stderrHas) expect(result.stderr).toContain(text);
  for (const text of stderrLacks) expect(result.stderr).not.toContain(text);
  for (const [made, expected] of Object.entries(written))
    expect(table(result.read(made))).toEqual(table(files[expected]));
  for (const input of unchanged) expect(result.read(input)).toBe(String(files[input]));
});

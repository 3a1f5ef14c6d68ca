import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Public data sets that are not ours to ship. Tests that need them are skipped where they are absent. */
export const DATA = join(ROOT, "../shared/data");
export const hasData = existsSync(DATA);

/** A folder that holds `files`, by relative path, and is removed after the test. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "mrjoin-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The text of every file in a folder, by name. */
export function readFolder(...path) {
  const folder = join(...path);
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

/** The lines of one output of a job, in the order of its files. */
export function linesOf(files, output = "part") {
  const names = Object.keys(files).filter((name) => name.startsWith(`${output}-`));
  return names.sort().flatMap((name) => files[name].split("\n").slice(0, -1));
}

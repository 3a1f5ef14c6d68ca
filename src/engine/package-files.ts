// Where this package's own files are, both when it runs from its build and when Node runs its source.
import { fileURLToPath } from "node:url";

const IS_BUILT = !import.meta.url.endsWith(".ts");

export const BUILD_FOLDER = new URL(IS_BUILT ? "./" : "../../dist/", import.meta.url);
/** What `import "mrjoin"` loads, and what a worker thread runs. */
export const PACKAGE_ENTRY = new URL(IS_BUILT ? "./index.js" : "../index.ts", import.meta.url);
export const WORKER_ENTRY = new URL(IS_BUILT ? "./worker.cjs" : "../worker.ts", import.meta.url);

/** Whether a line of a stack trace lies in this package. Node names ES modules by URL, and CommonJS by path. */
export function isOwnFrame(line: string): boolean {
  const folder = new URL(".", PACKAGE_ENTRY);
  return line.includes(folder.href) || line.includes(fileURLToPath(folder));
}
